//! A text file in whatever encoding, read a line at a time and as often as needed.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    ops::ControlFlow,
    path::Path,
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Problem;

const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Debug)]
pub(crate) struct Source {
    name: String,
    file: File,
    encoding: &'static Encoding,
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, Problem> {
        if path == Path::new("-") {
            return Self::copy_of("stdin", io::stdin().lock());
        }
        let failed = |error| Problem::with_file(path, error);
        let file = File::open(path).map_err(failed)?;
        let name = path.display().to_string();
        if file.metadata().map_err(failed)?.is_file() {
            Self::new(name, file)
        } else {
            Self::copy_of(&name, file)
        }
    }

    /// For what can be read only once. It goes to disk, so that memory stays small.
    pub(crate) fn copy_of(name: &str, reader: impl Read) -> Result<Self, Problem> {
        let copy = tempfile::tempfile().and_then(|mut file| {
            io::copy(&mut reader.take(MAX_FILE_BYTES + 1), &mut file).map(|_| file)
        });
        Self::new(name.into(), copy.map_err(|error| Problem::with_file(Path::new(name), error))?)
    }

    fn new(name: String, file: File) -> Result<Self, Problem> {
        let mut source = Self { name, file, encoding: UTF_8 };
        if source.file.metadata().map_err(|error| source.problem(None, error))?.len()
            > MAX_FILE_BYTES
        {
            return Err(source.problem(None, "the file is too large: the limit is 256 MiB"));
        }
        source.encoding = source.detect_encoding()?;
        Ok(source)
    }

    pub(crate) fn problem(&self, line: Option<u64>, cause: impl fmt::Display) -> Problem {
        Problem { file: self.name.clone(), line, cause: cause.to_string() }
    }

    /// A remark on the encoding, if it had to be inferred.
    pub(super) fn note(&self) -> Option<Problem> {
        (self.encoding == WINDOWS_1252)
            .then(|| self.problem(None, "note: not UTF-8, so read as Windows-1252"))
    }

    fn rewound(&self) -> Result<&File, Problem> {
        (&self.file).rewind().map(|()| &self.file).map_err(|error| self.problem(None, error))
    }

    fn detect_encoding(&self) -> Result<&'static Encoding, Problem> {
        let mut head = Vec::new();
        self.rewound()?
            .take(1024)
            .read_to_end(&mut head)
            .map_err(|error| self.problem(None, error))?;
        let zeros_from =
            |first: usize| head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
        match head[..] {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(
                    self.problem(Some(1), "this is a workbook or an archive; save it as CSV")
                );
            }
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
                return Err(self.problem(Some(1), "this is UTF-32; save it as UTF-8"));
            }
            [0xff, 0xfe, ..] => return Ok(UTF_16LE),
            [0xfe, 0xff, ..] => return Ok(UTF_16BE),
            // With no mark, UTF-16 shows in the zero halves of its commas and newlines.
            _ if 16 * zeros_from(1) > head.len() && zeros_from(1) > zeros_from(0) => {
                return Ok(UTF_16LE);
            }
            _ if 16 * zeros_from(0) > head.len() => return Ok(UTF_16BE),
            _ => {}
        }
        let (mut has_utf8, mut first_other) = (false, None);
        let scanned = for_each_line(self.rewound()?, |number, line| {
            match std::str::from_utf8(line) {
                Ok(line) => has_utf8 |= !line.is_ascii(),
                Err(_) => first_other = first_other.or(Some(number)),
            }
            ControlFlow::Continue(())
        });
        scanned.map_err(|error| self.problem(None, error))?;
        match (has_utf8, first_other) {
            (_, None) => Ok(UTF_8),
            (false, Some(_)) => Ok(WINDOWS_1252),
            (true, line) => Err(self.problem(
                line,
                "this line is not UTF-8, though others are; save the file again as UTF-8",
            )),
        }
    }

    /// Visits each line with its number, whatever ends it.
    pub(super) fn lines(
        &self,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) -> Result<(), Problem> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding).filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .build(self.rewound()?);
        // Joined files have a byte-order mark in the middle, and DOS left ^Z at the end.
        let visited = for_each_line(text, |number, line| {
            visit(number, String::from_utf8_lossy(line).trim_matches(['\u{feff}', '\x1a']))
        });
        visited.map_err(|error| self.problem(None, error))
    }

    /// All of it, with `\n` for every line ending.
    pub(super) fn text(&self) -> Result<String, Problem> {
        let mut text = String::new();
        self.lines(|_, line| {
            text.extend([line, "\n"]);
            ControlFlow::Continue(())
        })?;
        Ok(text)
    }
}

fn for_each_line(
    reader: impl Read,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, reader);
    let (mut line, mut number, mut follows_return) = (Vec::new(), 1, false);
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            if !line.is_empty() {
                let _ = visit(number, &line);
            }
            return Ok(());
        }
        let end = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r');
        line.extend(&buffer[..end.unwrap_or(buffer.len())]);
        let used = end.map_or(buffer.len(), |end| end + 1);
        if let Some(ending) = end.map(|end| buffer[end]) {
            if !(follows_return && ending == b'\n' && line.is_empty()) {
                if visit(number, &line).is_break() {
                    return Ok(());
                }
                number += 1;
            }
            follows_return = ending == b'\r';
            line.clear();
        }
        reader.consume(used);
    }
}
