//! Finding what a mistyped word was meant to be.

use rapidfuzz::distance::osa::{Args, BatchComparator};

use super::fold;

/// The candidate that `word` is most likely a slip for, if any is near.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_folded(word, candidates.into_iter().map(|candidate| (candidate, fold(candidate))))
}

/// A question to append to an error about `word`, or nothing if no candidate is near.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(word, candidates).map(suggest)
}

pub(crate) fn suggest(near: &str) -> String {
    format!("did you mean \"{near}\"?")
}

/// [`nearest`], for candidates that come with their folded form. Of equals, the first wins.
pub(crate) fn nearest_folded<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>,
) -> Option<&'a str> {
    const LONGEST_SLIP: usize = 64;
    let word = fold(word);
    let length = word.chars().count();
    if length > LONGEST_SLIP {
        return None;
    }
    let most_edits = (length + 1) / 3;
    let comparator = BatchComparator::new(word.chars());
    let distance = |folded: &str| {
        let folded_length = folded.chars().count();
        if length >= 3 && folded.starts_with(&word) {
            // Whole words at the start of a name are likelier meant than any slip.
            let is_whole = matches!(folded.as_bytes().get(word.len()), None | Some(b' '));
            Some((!is_whole, folded_length - length))
        } else if folded_length.abs_diff(length) <= most_edits {
            let cutoff = Args::default().score_cutoff(most_edits);
            comparator.distance_with_args(folded.chars(), &cutoff).map(|edits| (edits > 0, edits))
        } else {
            None
        }
    };
    candidates
        .into_iter()
        .filter_map(|(candidate, folded)| Some((distance(folded.as_ref())?, candidate)))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_misses_are_suggested() {
        assert_eq!(nearest("frie", ["fire", "ready"]), Some("fire"));
        assert_eq!(nearest("dance", ["fire", "ready"]), None);
        assert_eq!(nearest("МШИА", ["Маша", "Миша"]), Some("Миша"));
    }

    #[test]
    fn a_word_cut_short_finds_its_shortest_completion() {
        assert_eq!(nearest("old", ["Old Ferryman", "Old Tobin"]), Some("Old Tobin"));
        assert_eq!(nearest("marta", ["Mira", "Marta the Smith"]), Some("Marta the Smith"));
    }
}
