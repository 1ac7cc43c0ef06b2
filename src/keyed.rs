//! TOML values as typed settings, with errors that know their key and speak plain words.

use std::fmt::Display;

use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, MapAccess, Unexpected, Visitor};
use serde::{Deserializer, Serialize, forward_to_deserialize_any};
use toml::Value;

use crate::error::{Error, Result};
use crate::message::unknown;

/// `value` as a `T`. An error is under the key at fault.
pub(crate) fn read<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T> {
    T::deserialize(Keyed(value.into()))
}

/// The keys of a `T`, none of which it may skip when it is written.
pub(crate) fn keys<T: Default + Serialize>() -> Vec<String> {
    serde_json::json!(T::default()).as_object().into_iter().flat_map(|entries| entries.keys().cloned()).collect()
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::input(message)
    }

    fn invalid_type(got: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_value(got, expected)
    }

    fn invalid_value(got: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "usize" | "u64" | "u8" => "a whole number, 0 or more",
            "f64" => "a number",
            other => other,
        };
        Self::input(format!("expected {expected}, and not {got}"))
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        Self::input(unknown("value", typed, known))
    }

    fn unknown_field(typed: &str, known: &'static [&'static str]) -> Self {
        Self::input(unknown("key", typed, known))
    }
}

struct Keyed(Value);

impl<'de> Deserializer<'de> for Keyed {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::String(text) => visitor.visit_string(text),
            Value::Integer(number) => visitor.visit_i64(number),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Boolean(truth) => visitor.visit_bool(truth),
            Value::Datetime(moment) => visitor.visit_string(moment.to_string()),
            Value::Array(values) => SeqDeserializer::new(values.into_iter().map(Keyed)).deserialize_any(visitor),
            Value::Table(table) => visitor.visit_map(Entries(table.into_iter(), None)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(read::<String>(self.0)?.into_deserializer())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Keyed {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// What is left of a table, and the entry whose key was read last.
struct Entries(toml::map::IntoIter<String, Value>, Option<(String, Value)>);

impl<'de> MapAccess<'de> for Entries {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.1 = self.0.next();
        let read = |(key, _): &(String, Value)| {
            seed.deserialize(Keyed(key.as_str().into())).map_err(|error| error.nested(key))
        };
        self.1.as_ref().map(read).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.1.take().expect("a key comes before its value");
        seed.deserialize(Keyed(value)).map_err(|error| error.nested(&key))
    }
}
