use anyhow::{Context, Result};
use harness::DEFAULT_RUN;

pub(crate) fn run() -> Result<()> {
    let outcomes =
        crate::reproduce::outcomes(&harness::select(&[])?, DEFAULT_RUN.0, DEFAULT_RUN.1)?;
    for (path, contents) in harness::figures::generate(&outcomes)? {
        std::fs::write(&path, contents).with_context(|| path.display().to_string())?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}
