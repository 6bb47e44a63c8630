//! Reading the values of options.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use silvics::Group;
use strum::VariantNames;

/// Column names or labels, written as one CSV row, so that quotes can protect a comma.
#[derive(Clone, Debug)]
pub struct Names(pub Vec<String>);

pub fn names(text: &str) -> Result<Names, csv::Error> {
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    Ok(Names(reader.headers()?.iter().filter(|name| !name.is_empty()).map(Into::into).collect()))
}

/// Joins the lists of an option that was given several times.
pub fn flatten(lists: &[Names]) -> Vec<String> {
    lists.iter().flat_map(|names| names.0.clone()).collect()
}

/// Parses the name of a variant of `T`, and lets the help list all the names.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub fn group(text: &str) -> Result<Group, String> {
    let (name, members) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=A,B")?;
    Ok(Group {
        name: name.into(),
        predictors: names(members).map_err(|error| error.to_string())?.0,
    })
}

#[derive(Clone, Debug)]
pub struct ClassWeights(pub Vec<(String, f64)>);

pub fn class_weights(text: &str) -> Result<ClassWeights, String> {
    let pair = |item: &String| {
        let (label, weight) = item.rsplit_once('=')?;
        Some((label.trim().to_owned(), weight.trim().parse().ok()?))
    };
    let items = names(text).map_err(|error| error.to_string())?.0;
    items
        .iter()
        .map(pair)
        .collect::<Option<_>>()
        .map(ClassWeights)
        .ok_or("write it as LABEL=WEIGHT,LABEL=WEIGHT".into())
}

pub fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"pipe" => Ok(b'|'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, or comma, semicolon, tab, pipe or space"),
    }
}
