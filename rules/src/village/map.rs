use serde::{Deserialize, Serialize};

use super::{Npc, Position};
use crate::text::Name;

/// Who stands where, on a grid small enough for one screen whatever the village's size.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "VillageMap"))]
pub struct Map {
    /// The x and y at which cell 0, 0 begins.
    pub origin: [u16; 2],
    /// How many steps of x and of y one cell spans.
    pub scale: [u16; 2],
    /// The cells where anyone stands.
    pub marks: Vec<Mark>,
}

/// An occupied cell of a [`Map`]. Row 0 is at the bottom.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mark {
    pub column: u8,
    pub row: u8,
    pub count: u32,
    /// The oldest NPC in the cell, or the one that the map is around.
    pub name: Name,
    pub position: Position,
}

impl Map {
    /// The most columns and rows that a map has.
    pub const CELLS: [u16; 2] = [25, 16];

    /// The closest view that shows all of `npcs`.
    pub fn of<'a>(npcs: impl Iterator<Item = &'a Npc> + Clone) -> Self {
        let axes = |npc: &Npc| [npc.position.x(), npc.position.y()];
        let (origin, far) =
            npcs.clone().map(axes).fold(([Position::MAX; 2], [0; 2]), |(low, high), [x, y]| {
                ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)])
            });
        let scale =
            [0, 1].map(|axis| far[axis].saturating_sub(origin[axis]) / Self::CELLS[axis] + 1);
        let [columns, rows] = Self::CELLS.map(usize::from);
        let mut cells = vec![None; columns * rows];
        for npc in npcs {
            let [column, row] =
                [0, 1].map(|axis| ((axes(npc)[axis] - origin[axis]) / scale[axis]) as u8);
            let first =
                || Mark { column, row, count: 0, name: npc.name.clone(), position: npc.position };
            cells[usize::from(row) * columns + usize::from(column)]
                .get_or_insert_with(first)
                .count += 1;
        }
        Self { origin, scale, marks: cells.into_iter().flatten().collect() }
    }
}
