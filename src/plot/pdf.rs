//! Charts as PDF.

use std::sync::Arc;

use svg2pdf::usvg::{Options, Tree, fontdb};

use crate::error::{Error, Result};

/// The fonts whose widths the charts are laid out for, the nearest first.
const FONTS: [&str; 5] = ["Arial", "Helvetica", "Liberation Sans", "Noto Sans", "DejaVu Sans"];

/// Turns charts into PDF files that hold their font.
pub(crate) struct Pdf(Options<'static>);

impl Pdf {
    pub fn new() -> Result<Self> {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        let is_there = |name: &&str| fonts.faces().any(|face| face.families.iter().any(|family| family.0 == *name));
        let absent = || Error::input(format!("a PDF needs one of these fonts; install one: {}", FONTS.join(", ")));
        let font = FONTS.into_iter().find(is_there).ok_or_else(absent)?;
        fonts.set_sans_serif_family(font);
        Ok(Self(Options { fontdb: Arc::new(fonts), ..Options::default() }))
    }

    pub fn of(&self, svg: &str) -> Vec<u8> {
        let tree = Tree::from_str(svg, &self.0).expect("a chart is valid SVG");
        svg2pdf::to_pdf(&tree, Default::default(), Default::default()).expect("a chart has only shapes and text")
    }
}
