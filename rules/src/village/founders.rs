use super::{DialogueOrder, Npc, Position};

/// The three who live in every new village.
pub fn founders() -> Vec<Npc> {
    let mira = [
        "Mind the ropes. They were here first, and they know it.",
        "I have kept the lighthouse for two hundred years. It is still my first job.",
        "Ships go out in fives and come home with stories. Some just send the stories.",
        "Come back at dusk. I let visitors pull the big lever.",
    ];
    let tobin = [
        "I once sank a carrier with one shot. It was ours, but still.",
        "Never hide your ships in the corners. That is where I hide mine.",
        "This knee tells the weather. The other one only gossips.",
        "In my day the board was uphill both ways.",
    ];
    let quill = [
        "Post for you! No, sorry. That is my lunch.",
        "I read none of the letters. Your aunt's leg is much better, by the way.",
        "There is room here for more of us. Type create, and I shall carry their mail.",
    ];
    [
        founder("Mira", "Elf", (20, 10), DialogueOrder::Sequential, &mira),
        founder("Old Tobin", "Dwarf", (8, 4), DialogueOrder::Random, &tobin),
        founder("Quill", "Raven", (14, 15), DialogueOrder::Sequential, &quill),
    ]
    .into_iter()
    .map(|npc| npc.expect("the founders are written within the limits"))
    .collect()
}

fn founder(
    name: &str,
    race: &str,
    (x, y): (u16, u16),
    order: DialogueOrder,
    lines: &[&str],
) -> Option<Npc> {
    let lines: Vec<_> = lines.iter().map(|line| line.parse().ok()).collect::<Option<_>>()?;
    Some(Npc {
        name: name.parse().ok()?,
        race: race.parse().ok()?,
        position: Position::new(x, y).ok()?,
        order,
        dialogue: lines.try_into().ok()?,
    })
}
