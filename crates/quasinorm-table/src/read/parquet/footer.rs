//! Mending the index of a file that Dremio wrote. It keeps a list of its own under the number that
//! the standard later gave to a Bloom filter's length. Readers in other languages pass over a field of
//! the wrong type, but Arrow's does not. So the field gets a number that nobody uses.
//!
//! The index is in Thrift's compact protocol.

/// The numbers of the fields on the way there: the row groups, their columns, each one's metadata, and the length.
const PATH: [u64; 4] = [4, 1, 3, 15];
/// No sound index is nested more deeply.
const MOST_DEPTH: usize = 16;

const BYTE: u8 = 3;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// Renumbers those fields, and says whether it could follow the whole index.
pub(super) fn mend(index: &mut [u8]) -> bool {
    Walk { bytes: index, at: 0, path: Vec::new() }.value(STRUCT).is_some()
}

struct Walk<'a> {
    bytes: &'a mut [u8],
    at: usize,
    /// The numbers of the fields that it is inside.
    path: Vec<u64>,
}

impl Walk<'_> {
    fn byte(&mut self) -> Option<u8> {
        let byte = *self.bytes.get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// Passes over a value of this type. A truth is part of its field's header.
    fn value(&mut self, kind: u8) -> Option<()> {
        let length = match kind {
            1 | 2 => 0,
            BYTE => 1,
            4..=6 => return self.varint().map(drop),
            DOUBLE => 8,
            BINARY => usize::try_from(self.varint()?).ok()?,
            LIST => return self.list(),
            STRUCT if self.path.len() < MOST_DEPTH => return self.fields(),
            _ => return None,
        };
        self.at = self.at.checked_add(length)?;
        Some(())
    }

    fn list(&mut self) -> Option<()> {
        let header = self.byte()?;
        let count = if header >> 4 == 0xF { self.varint()? } else { u64::from(header >> 4) };
        let kind = Some(header & 0xF)
            .filter(|&kind| count == 0 || (kind > BYTE && kind != DOUBLE && kind != LIST))?;
        (0..count).try_for_each(|_| self.value(kind))
    }

    /// A field's header has its type, and how far its number is above the one before.
    fn fields(&mut self) -> Option<()> {
        let mut number = 0;
        while let header @ 1.. = self.byte()? {
            let (step, kind) = (header >> 4, header & 0xF);
            number = if step > 0 { number + u64::from(step) } else { self.varint()? / 2 };
            self.path.push(number);
            if self.path == PATH && kind == LIST && step > 0 {
                self.bytes[self.at - 1] |= 0xF0;
            }
            self.value(kind)?;
            self.path.pop();
        }
        Some(())
    }
}

#[test]
fn a_list_in_place_of_the_length_is_renumbered() {
    // The last struct has the fields 13, a number, and 15.
    let index =
        |last: [u8; 2]| [&[0x49, 0x1C, 0x19, 0x1C, 0x3C, 0xD5, 0x02][..], &last, &[0; 4]].concat();
    for (given, expected) in [([0x29, 0x0C], [0xF9, 0x0C]), ([0x25, 0x0C], [0x25, 0x0C])] {
        let mut bytes = index(given);
        assert!(mend(&mut bytes));
        assert_eq!(bytes, index(expected));
    }
    assert!(!mend(&mut [0x49, 0xFC, 0xFF]));
}
