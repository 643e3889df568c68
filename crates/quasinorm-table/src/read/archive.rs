//! Zip archives, of a table or of a workbook's parts. Either is held in memory.

use std::io::{Cursor, Read};

use crate::Error;
use crate::message;
use crate::message::listed;

const MAX_FILE_BYTES: usize = 200 << 20;
const MAX_UNPACKED_BYTES: usize = 1 << 30;
/// Every kind of workbook has one of these parts.
const WORKBOOK_PARTS: [&str; 2] = ["[Content_Types].xml", "META-INF/manifest.xml"];

pub(super) type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn read_whole(input: impl Read) -> Result<Vec<u8>, Error> {
    let message = "the workbook or archive is over the limit of 200 MiB; give the table as CSV";
    super::limits::read_up_to(input, MAX_FILE_BYTES, message)
}

/// The contents of the archive's one file. A workbook has none, and nor has anything that is no archive.
pub(super) fn only_file(bytes: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    let Ok(mut archive) = Archive::new(Cursor::new(bytes)) else { return Ok(None) };
    let mut names: Vec<String> =
        archive.file_names().flatten().map(|name| name.to_string()).collect();
    if !bytes.starts_with(b"PK") || names.iter().any(|name| WORKBOOK_PARTS.contains(&name.as_str()))
    {
        return Ok(None);
    }
    names.retain(|name| {
        !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store")
    });
    let [name] = &names[..] else {
        let problem = message![
            "this zip archive must hold one table, but has ",
            listed(&names),
            "; unpack it"
        ];
        return Err(Error::BadFile { problem });
    };
    let file = archive.by_name(name).map_err(|error| Error::BadFile {
        problem: format!("this zip archive cannot be read ({error}); unpack it").into(),
    })?;
    let message = "the archive's table is over the limit of 1 GiB; unpack it";
    super::limits::read_up_to(file, MAX_UNPACKED_BYTES, message).map(Some)
}
