//! Ending cleanly on Ctrl-C, a request to terminate, or a hang-up.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

/// The drafts that an interruption must remove.
pub(crate) fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn clean_up_on_interrupt() -> Result<()> {
    let is_under_nohup = ignore_hang_ups();
    ctrlc::set_handler(|| {
        // The lock is held to the end, so no draft is started or put in place meanwhile.
        let drafts = drafts();
        drafts.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
        crate::text::tell("\ninterrupted", "no file was left half written");
        std::process::exit(130);
    })?;
    if is_under_nohup {
        ignore_hang_ups();
    }
    Ok(())
}

/// Says whether they were ignored already.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe call tells whether a signal is ignored")]
fn ignore_hang_ups() -> bool {
    // SAFETY: ignoring a signal installs no code, and touches no memory of ours.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hang_ups() -> bool {
    false
}
