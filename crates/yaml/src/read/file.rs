//! The one reader of files and pipes, which holds each to a size.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The largest file, or YAML text, that is read.
pub const MAX_BYTES: usize = 64 << 20;

/// All that `source` gives, unless that is more than `limit` bytes.
pub fn read_stream(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

/// The bytes of a regular file. Opening a pipe could wait for ever.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(too_large(MAX_BYTES));
    }
    read_stream(File::open(path)?, MAX_BYTES)
}

/// The [`decode`]d text of a regular file.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(read_bytes(path)?)
}

/// UTF-8 text with `\n` line ends and no byte order mark.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let text = String::from_utf8(bytes)
        .map_err(|_| io::Error::new(ErrorKind::InvalidData, "it is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}');
    // Unoptimized, `replace` is far slower than `contains`.
    Ok(match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text.to_owned(),
    })
}

pub(super) fn too_large(limit: usize) -> io::Error {
    let message = format!("it is larger than the limit of {} MiB", limit >> 20);
    io::Error::new(ErrorKind::FileTooLarge, message)
}
