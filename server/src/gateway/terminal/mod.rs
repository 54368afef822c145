//! A caller's terminal, over SSH or telnet: what they type becomes lines, and the console's
//! output becomes bytes.

pub(super) mod dialogue;
mod display;
mod editor;
mod keys;
mod line;

pub(super) use self::display::{Mode, Terminal};
