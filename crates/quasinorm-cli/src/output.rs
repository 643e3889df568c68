//! Writing files whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::interrupt::drafts;

/// What a path stands for.
enum Destination {
    StandardOutput,
    /// A pipe, a device or an open descriptor, which cannot be replaced.
    Stream(PathBuf),
    /// The file at the end of any links, which may not exist yet.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        /// As many as the system itself follows.
        const MOST_LINKS: usize = 40;
        if path == Path::new("-") {
            return Ok(Self::StandardOutput);
        }
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let text = path.to_string_lossy();
            let is_folder =
                path.is_dir() || text.trim_end_matches('.').ends_with(std::path::is_separator);
            let Some(name) = path.file_name().filter(|_| !is_folder) else {
                return Err(io::Error::other("it names a folder; add a file's name"));
            };
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let folder = fs::canonicalize(folder.unwrap_or(Path::new(".")))?;
            // The shell may have opened the file behind a descriptor for appending.
            if fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == folder) {
                return Ok(if name == "1" { Self::StandardOutput } else { Self::Stream(path) });
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if path.exists() && !path.is_file() => return Ok(Self::Stream(path)),
                Err(_) => return Ok(Self::File(folder.join(name))),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Refuses, before any work is done, outputs that cannot be written, or would replace an input or
/// each other. It says whether one of them is standard output.
pub(crate) fn check<'a>(
    inputs: &[&Path],
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<bool> {
    let actual = |path: &&Path| {
        fs::canonicalize(if *path == Path::new("-") { Path::new("/dev/stdin") } else { path }).ok()
    };
    let mut taken: Vec<PathBuf> = inputs.iter().filter_map(actual).collect();
    let mut is_standard_taken = false;
    for output in outputs {
        let file = match Destination::of(output).with_context(|| cannot_write(output))? {
            Destination::StandardOutput => {
                ensure!(
                    !is_standard_taken,
                    "two results would be mixed on standard output; give one of them a file"
                );
                is_standard_taken = true;
                actual(&Path::new("/dev/stdout"))
            }
            Destination::Stream(path) => actual(&path.as_path()),
            Destination::File(path) => Output::create(Some(output)).map(|_| Some(path))?,
        };
        if let Some(file) = file.filter(|file| file.is_file() || !file.exists()) {
            ensure!(
                !taken.iter().any(|other| file.starts_with(other)),
                "{} is also an input or another output; choose another name",
                output.display()
            );
            taken.push(file);
        }
    }
    Ok(is_standard_taken)
}

/// Where a command's summary goes: to standard output, unless another result has taken that.
pub(crate) fn summary_stream(is_standard_taken: bool, is_json: bool) -> Result<Box<dyn Write>> {
    ensure!(
        !(is_standard_taken && is_json),
        "--json and another result would be mixed on standard output; give that one a file"
    );
    Ok(if is_standard_taken { Box::new(io::stderr()) } else { Box::new(io::stdout()) })
}

/// Writes one result.
pub(crate) type Contents<'a> = Box<dyn FnOnce(&mut Output) -> Result<()> + 'a>;

/// Writes the results in their order, so that one that fails does not cost an earlier one. Streams
/// come last, since their reader may leave.
pub(crate) fn write_all(mut results: Vec<(&PathBuf, Contents<'_>)>) -> Result<()> {
    let is_file = |path: &Path| matches!(Destination::of(path), Ok(Destination::File(_)));
    results.sort_by_key(|(path, _)| !is_file(path));
    let mut saved = Vec::new();
    for (path, contents) in results {
        let mut output = Output::create(Some(path))?;
        contents(&mut output).with_context(|| match &saved[..] {
            [] => cannot_write(path),
            _ => format!("saved {}, but {}", saved.join(" and "), cannot_write(path)),
        })?;
        output.finish()?;
        saved.push(path.display().to_string());
    }
    Ok(())
}

/// Where results go.
pub(crate) enum Output {
    Stream(Box<dyn Write + Send>),
    /// A file beside its destination, which it replaces once it is whole.
    Draft {
        file: File,
        draft: TempPath,
        destination: PathBuf,
    },
}

impl Output {
    /// No path, or `-`, is standard output.
    pub(crate) fn create(path: Option<&PathBuf>) -> Result<Self> {
        let path = path.map_or(Path::new("-"), PathBuf::as_path);
        Self::open(path).with_context(|| cannot_write(path))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let destination = match Destination::of(path)? {
            Destination::StandardOutput => return Ok(Self::Stream(Box::new(io::stdout()))),
            Destination::Stream(path) => {
                return Ok(Self::Stream(Box::new(File::options().append(true).open(path)?)));
            }
            Destination::File(path) => path,
        };
        let (folder, mut drafts) = (destination.parent().unwrap_or(&destination), drafts());
        // Opened here, so that it has a new file's usual mode and not a private one.
        let (file, draft) = tempfile::Builder::new()
            .prefix(".quasinorm-")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        drafts.push(draft.to_path_buf());
        if let Ok(metadata) = fs::metadata(&destination) {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self::Draft { file, draft, destination })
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
        replace().with_context(|| cannot_write(&destination))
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
