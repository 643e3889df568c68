//! Unpacking gzip, within bounds.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// Beyond this size, a file may not expand by more than this factor. Real tables reach about twenty.
const FREE_BYTES: u64 = 64 << 20;
const MOST_EXPANSION: u64 = 200;

pub(super) struct Unpacked<R> {
    /// That of the present member, until the last has ended.
    decoder: Option<GzDecoder<BufReader<io::Take<R>>>>,
    unpacked: u64,
}

impl<R: Read> Unpacked<R> {
    pub(super) fn new(packed: R) -> Self {
        // What is left of the limit tells how much has been read.
        Self { decoder: Some(GzDecoder::new(BufReader::new(packed.take(u64::MAX)))), unpacked: 0 }
    }

    /// A file may have several members, and tapes and disks pad them with zeros.
    fn unpack(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut decoder) = self.decoder.take() {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                self.decoder = Some(decoder);
                return Ok(count);
            }
            let mut rest = decoder.into_inner();
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            self.decoder = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.unpack(buffer).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("the gzip file is damaged or cut off ({error}); copy it again"),
            )
        })?;
        self.unpacked += count as u64;
        let packed =
            u64::MAX - self.decoder.as_ref().map_or(0, |own| own.get_ref().get_ref().limit());
        if self.unpacked > FREE_BYTES.max(MOST_EXPANSION.saturating_mul(packed)) {
            let message = format!(
                "the gzip file is over the limit of expanding {MOST_EXPANSION} times; if it is a real table, unpack it first"
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(count)
    }
}
