//! The model file: an envelope with a version and a checksum, around that version's own types.

mod v1;
mod v2;
mod v3;

use ron::value::RawValue;
use serde::Deserialize;

use crate::error::Error;
use crate::model::{Body, Model};

const LATEST_VERSION: u32 = 3;
/// Every version starts so, and goes on with its number and a comma.
const OPENING: &str = "QuasinormModel(version:";
const CLOSING: &str = ") // end";

#[derive(Deserialize)]
#[serde(rename = "QuasinormModel", deny_unknown_fields)]
struct Envelope<'a> {
    #[serde(rename = "version")]
    _version: u32,
    checksum: u32,
    #[serde(borrow)]
    model: &'a RawValue,
}

/// It ignores line ends, which version control may convert.
fn checksum(body: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    body.trim().lines().for_each(|line| hasher.update(line.as_bytes()));
    hasher.finalize()
}

fn seal(version: u32, body: &str) -> String {
    format!("{OPENING} {version}, checksum: {}, model: {body}{CLOSING}\n", checksum(body))
}

impl Model {
    /// The model as versioned RON text, which every later release reads. A model from a
    /// version 1 file keeps that version.
    pub fn to_ron(&self) -> String {
        let style = ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n").indentor("  ");
        let (version, body) = match &self.body {
            Body::Version1(model) => {
                (1, ron::ser::to_string_pretty(&v1::File::save(self, model), style))
            }
            Body::Committee(members, sharing) => {
                let file =
                    v3::File::of_committee(members, sharing).expect("a committee has members");
                (LATEST_VERSION, ron::ser::to_string_pretty(&file, style))
            }
            Body::Current(model) => {
                (LATEST_VERSION, ron::ser::to_string_pretty(&v3::File::save(self, model), style))
            }
        };
        seal(version, &body.expect("these types always serialise"))
    }

    /// Reads the text of [`to_ron`](Self::to_ron). An error says whether the text is cut off,
    /// edited, or from a later release.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        // Some editors save a file with a byte-order mark.
        let text = text.trim_start_matches('\u{feff}').trim();
        let Some(rest) = text.strip_prefix(OPENING) else {
            return Err(if OPENING.starts_with(text) { Error::CutOff } else { Error::NotAModel });
        };
        let version = match rest.split_once(',').ok_or(Error::CutOff)?.0.trim().parse() {
            Ok(version @ 1..=LATEST_VERSION) => version,
            Ok(found) if found > LATEST_VERSION => {
                return Err(Error::NewerFormat { found, supported: LATEST_VERSION });
            }
            _ => return Err(Error::edited("it has no valid version")),
        };
        let whole = text.contains(CLOSING);
        let envelope: Envelope<'_> = ron::from_str(text)
            .map_err(|error| if whole { Error::edited(error) } else { Error::CutOff })?;
        if checksum(envelope.model.get_ron()) != envelope.checksum {
            return Err(Error::edited("its checksum does not match"));
        }
        let model = match version {
            1 => envelope.model.into_rust::<v1::File>().map_err(Error::edited)?.load(),
            2 => {
                let mut file: v3::File<v2::Noise> =
                    envelope.model.into_rust().map_err(Error::edited)?;
                file.is_migrated = true;
                file.load()
            }
            _ => envelope.model.into_rust::<v3::File>().map_err(Error::edited)?.load(),
        };
        model.map_err(
            |error| if let Error::Edited { .. } = error { error } else { Error::edited(error) },
        )
    }
}

/// Two models are equal if their files are.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.to_ron() == other.to_ron()
    }
}
