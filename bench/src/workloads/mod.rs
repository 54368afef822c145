//! What more than one benchmark has its players do, beside playing matches.

pub(crate) mod swiss;
pub(crate) mod villages;
