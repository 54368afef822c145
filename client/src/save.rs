//! Writing a file whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// Who may read a saved file, and what it may replace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// As the user's other files.
    Ordinary,
    Private,
    /// Private, synced to disk, and never replacing a file.
    NewSecret,
}

/// Writes a file whole or not at all, so that a failure costs nothing that was there.
pub(crate) fn save(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    match fs::metadata(path) {
        // A device or a pipe is written to, not replaced.
        Ok(found) if !found.is_file() => return fs::write(path, bytes),
        Ok(_) if access == Access::NewSecret => return Err(io::ErrorKind::AlreadyExists.into()),
        _ => {}
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Checked here, or the error would name the temporary file.
    fs::metadata(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
        if access == Access::Ordinary { 0o666 } else { 0o600 },
    ));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    if access != Access::Private {
        file.as_file().sync_all()?;
    }
    if access == Access::NewSecret {
        file.persist_noclobber(&path)?;
        // Not every system can sync a folder, and the file is in place either way.
        let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    } else {
        file.persist(&path)?;
    }
    Ok(())
}
