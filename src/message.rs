//! Names and numbers, put into words for people.

/// Escapes control characters, so that users' text cannot break a line or drive a terminal.
pub(crate) fn one_line(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// The known name that `typed` is most likely a slip for.
pub(crate) fn nearest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = typed.to_lowercase();
    let likeness = |name: &S| strsim::normalized_damerau_levenshtein(&typed, &name.as_ref().to_lowercase());
    let scored = known.into_iter().map(|name| (likeness(&name), name));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// "unknown `what` `typed`", with the nearest known name and the choices.
pub(crate) fn unknown<S: AsRef<str>>(what: &str, typed: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let guess = nearest(typed, &known).map(|name| format!("did you mean `{name}`? The")).unwrap_or("the".into());
    match known.is_empty() {
        true => format!("unknown {what} `{typed}`; there are none here"),
        false => format!("unknown {what} `{typed}`; {guess} choices are {}", known.join(", ")),
    }
}

/// `number` to about `digits` significant digits, for people to read.
pub(crate) fn rounded(number: f64, digits: usize) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e9).contains(&size) => {
            format!("{number:.*}", (digits as i32 - 1 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{number:.*e}", digits - 1),
    }
}

/// The first ten `names`, with a sign that there are more.
pub(crate) fn some_of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let shown = |(place, name): (usize, S)| if place < 10 { name.as_ref().to_owned() } else { "…".into() };
    names.into_iter().take(11).enumerate().map(shown).collect::<Vec<_>>().join(", ")
}
