//! Changes made anywhere, without asking whether they are faults or could be known.

use super::planter::{Fault, Plant, Planter};

pub(super) const KINDS: [(&str, Plant); 5] = [
    ("any key misspelt", misspell),
    ("number to word", number_to_word),
    ("yes or no to true", bool_to_true),
    ("country flag to planet flag", change_flag),
    ("text deleted in all languages", |planter| planter.draw().0.without_text()),
];

pub(super) const WORDS: [&str; 6] = ["banana", "high", "lots", "many", "ten", "half"];

fn misspell(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    let wrong = site.slip(&mut random).filter(|_| !site.pair.parents.is_empty())?;
    Some(site.with_key(&wrong))
}

fn number_to_word(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    site.value().parse::<f64>().ok()?;
    Some(site.with_value(random.choice(WORDS)?))
}

fn bool_to_true(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    ["yes", "no"].contains(&site.value()).then(|| site.with_value("true"))
}

fn change_flag(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    Some(site.with_key(&format!("{}_planet_flag", site.key().strip_suffix("_country_flag")?)))
}
