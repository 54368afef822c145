//! Habits of placing ships, for the hard bot to adopt and to recognise.

use rand::Rng;

use super::{Direction, Fleet, Placement, Ruleset, packing, square_set::SquareSet};

/// A way of choosing among the legal fleets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Every fleet is as likely as any other, which crowds the centre.
    Uniform,
    /// Every square is covered about as often as any other, as people place their ships.
    Even,
    /// Nearly every ship lies along an edge.
    Edges,
}

impl Style {
    /// How likely a ship is to lie here, beside its other places.
    pub(super) fn weight(self, rules: &Ruleset, place: Placement) -> u8 {
        let is_outermost = |line: u8| line == 0 || line == rules.size() - 1;
        let (first, last) = (place.first(), place.last());
        let (line, ends) = match place.direction() {
            Direction::Across => (first.row(), [first.column(), last.column()]),
            Direction::Down => (first.column(), [first.row(), last.row()]),
        };
        let ends_at_edge = ends.into_iter().any(is_outermost);
        match self {
            // Only one place in a line covers its outermost square, where many cover the middle.
            // Ships that may not touch push each other outwards without help.
            Self::Even if ends_at_edge && place.length() > 1 && rules.settings().touching => 4,
            Self::Edges if is_outermost(line) || (ends_at_edge && place.length() == 1) => 100,
            _ => 1,
        }
    }

    /// A fleet in this style.
    pub(super) fn deal(self, rules: &Ruleset, rng: &mut impl Rng) -> Fleet {
        let weight = |place| self.weight(rules, place);
        let ships =
            packing::deal(rules.area(), &SquareSet::default(), rules.lengths(), weight, rng);
        Fleet(ships.expect("a ruleset's fleet fits its empty board"))
    }
}
