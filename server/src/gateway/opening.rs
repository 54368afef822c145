//! Telling from a caller's first bytes which gateway they want.

/// More than any browser's request line, short of an attack.
const MAX_OPENING_BYTES: usize = 8 * 1024;
const SSH: &[u8] = b"SSH-";
/// Starts a telnet command.
const IAC: u8 = 0xff;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    Ssh,
    Http,
    /// A person who has only pressed Enter, or a telnet client that negotiates.
    Telnet,
    /// A line of text, which may come from a program that knows nothing of telnet.
    Text,
    /// A first line past the limit.
    Endless,
}

impl Opening {
    /// Nothing until enough has come to be sure. More bytes never change the answer.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(SSH) {
            return Some(Self::Ssh);
        }
        if bytes.first() == Some(&IAC) {
            return Some(Self::Telnet);
        }
        let bytes = &bytes[..bytes.len().min(MAX_OPENING_BYTES)];
        match bytes.iter().position(|byte| b"\r\n".contains(byte)) {
            Some(0) => Some(Self::Telnet),
            Some(end) if is_request_line(&bytes[..end]) => Some(Self::Http),
            Some(_) => Some(Self::Text),
            None => (bytes.len() == MAX_OPENING_BYTES).then_some(Self::Endless),
        }
    }
}

/// Any page can make a browser send a request here, with a body of its own choosing. So
/// whatever could be one is never taken for commands.
pub(crate) fn is_request_line(line: &[u8]) -> bool {
    let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    let version = words.next_back().filter(|_| words.count() >= 2);
    matches!(version, Some([b'H', b'T', b'T', b'P', b'/', b'0'..=b'9', ..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_is_decided_at_its_last_byte_and_no_sooner() {
        let endless = vec![b'G'; MAX_OPENING_BYTES];
        for (bytes, opening) in [
            (&b"SSH-"[..], Opening::Ssh),
            (b"GET /#K7WQ4M HTTP/1.1\r", Opening::Http),
            (b"purge * HTTP/1.0\n", Opening::Http),
            (b"\r", Opening::Telnet),
            (b"\xff", Opening::Telnet),
            (b"Greg\n", Opening::Text),
            (b"SSH\r", Opening::Text),
            (b"PAT HTTP/1.1\n", Opening::Text),
            (&endless, Opening::Endless),
        ] {
            assert_eq!(Opening::of(bytes), Some(opening), "{}", bytes.escape_ascii());
            assert!((0..bytes.len()).all(|end| Opening::of(&bytes[..end]).is_none()));
        }
    }
}
