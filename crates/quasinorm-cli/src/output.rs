//! Writing files whole or not at all, and never over an input.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use quasinorm_table::is_number;
use tempfile::TempPath;

/// The drafts that an interruption must remove.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn clean_up_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        // The lock is held to the end, so no draft is started or put in place meanwhile.
        let drafts = drafts();
        drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
        crate::text::tell("\ninterrupted", "no file was left half written");
        std::process::exit(130);
    })?)
}

/// The file that a path names, through any links, even if it does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(fs::canonicalize(folder)?.join(path.file_name().unwrap_or_default()))
    })
}

/// Refuses, before any work is done, outputs that cannot be written, or would replace an input or each other.
pub(crate) fn check<'a>(
    inputs: &[&Path],
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let actual = |path: &&Path| {
        fs::canonicalize(if *path == Path::new("-") { Path::new("/dev/stdin") } else { path }).ok()
    };
    let mut taken: Vec<PathBuf> = inputs.iter().filter_map(actual).collect();
    for output in outputs {
        if let Output::Draft { destination, .. } = Output::create(Some(output))? {
            ensure!(
                !taken.contains(&destination),
                "{} is also an input or another output; choose another name",
                output.display()
            );
            taken.push(destination);
        }
    }
    Ok(())
}

/// Where results go.
pub(crate) enum Output {
    /// Standard output, a pipe or a device, which cannot be replaced.
    Stream(Box<dyn Write>),
    /// A file beside its destination, which it replaces once it is whole.
    Draft { file: File, draft: TempPath, destination: PathBuf },
}

impl Output {
    /// No path, or `-`, is standard output.
    pub(crate) fn create(path: Option<&PathBuf>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Stream(Box::new(io::stdout())));
        };
        Self::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::Stream(Box::new(File::options().write(true).open(path)?)));
        }
        let (destination, mut drafts) = (resolve(path)?, drafts());
        let folder = destination.parent().unwrap_or(&destination);
        // Opened here, so that it has a new file's usual mode and not a private one.
        let (file, draft) = tempfile::Builder::new()
            .prefix(".quasinorm-")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        drafts.push(draft.to_path_buf());
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self::Draft { file, draft, destination })
    }

    /// An output that holds `contents`, not yet in place.
    pub(crate) fn holding(path: &PathBuf, contents: &[u8]) -> Result<Self> {
        let mut output = Self::create(Some(path))?;
        output.write_all(contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(output)
    }

    /// Puts the file in place.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Self::Draft { file, draft, destination } = self else { return Ok(()) };
        let _uninterrupted = drafts();
        let replace = || -> Result<()> {
            file.sync_all()?;
            Ok(draft.persist(&destination)?)
        };
        replace().with_context(|| format!("cannot write {}", destination.display()))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Draft { file, .. } => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A cell that a spreadsheet will not run as a formula.
pub(crate) fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula =
        cell.len() > 1 && cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number(cell);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}
