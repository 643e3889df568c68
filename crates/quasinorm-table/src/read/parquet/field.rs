//! Parquet's types, as cells.

use jiff::SignedDuration;
use jiff::civil::Time;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::FileMetaData;
use parquet::record::Field as Value;
use parquet::schema::types::Type;

use crate::read::record::{Record, Stored};
use crate::read::whole::EPOCH;

/// One column.
pub(super) struct Field {
    pub(super) name: String,
    /// Its place in the file.
    pub(super) position: usize,
    pub(super) declared: Stored,
    /// Whether its integers are nanoseconds, which the library does not convert.
    is_in_nanoseconds: bool,
}

const HOURS_A_DAY: i64 = 24;

impl Field {
    /// The file's columns. pandas stores its index last, where it would pass for the target, and
    /// shows it first, as it stands here.
    pub(super) fn all(file: &FileMetaData) -> Vec<Self> {
        let mut fields: Vec<Self> = file
            .schema()
            .get_fields()
            .iter()
            .enumerate()
            .map(|(position, field)| Self::new(position, field))
            .collect();
        let pandas =
            file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
        let pandas: serde_json::Value = pandas
            .and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok())
            .unwrap_or_default();
        let index = pandas["index_columns"].as_array().cloned().unwrap_or_default();
        fields.sort_by_key(|field| !index.iter().any(|name| *name == *field.name));
        fields
    }

    fn new(position: usize, field: &Type) -> Self {
        let info = field.get_basic_info();
        let is_in_nanoseconds = matches!(info.logical_type_ref(), Some(LogicalType::Timestamp(kind)) if kind.unit == TimeUnit::NANOS);
        let physical = field.is_primitive().then(|| field.get_physical_type());
        let declared = match (info.logical_type_ref(), info.converted_type(), physical) {
            (Some(LogicalType::Timestamp(kind)), ..) if kind.is_adjusted_to_u_t_c => {
                Stored::Instant
            }
            (Some(LogicalType::Timestamp(_)), ..)
            | (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIMESTAMP_MICROS, _)
            | (.., Some(Physical::INT96)) => Stored::Timestamp,
            (_, ConvertedType::DATE, _) => Stored::Date,
            // Only text is sure to hold these when they are written again.
            (Some(LogicalType::Time(_)), ..)
            | (
                _,
                ConvertedType::UINT_64 | ConvertedType::TIME_MILLIS | ConvertedType::TIME_MICROS,
                _,
            ) => Stored::Text,
            (_, ConvertedType::DECIMAL, Some(_)) if field.get_precision() > f64::DIGITS as i32 => {
                Stored::Text
            }
            (Some(LogicalType::Float16), ..)
            | (_, ConvertedType::DECIMAL, _)
            | (.., Some(Physical::FLOAT | Physical::DOUBLE)) => Stored::Number,
            (.., Some(Physical::INT32 | Physical::INT64)) => Stored::Integer,
            (.., Some(Physical::BOOLEAN)) => Stored::Truth,
            _ => Stored::Text,
        };
        Self { name: info.name().into(), position, declared, is_in_nanoseconds }
    }

    /// Adds one of its values to a record. A list or a structure becomes text.
    pub(super) fn push(&self, value: &Value, record: &mut Record) -> Result<(), ParquetError> {
        let time_of_day = |since_midnight| {
            Time::midnight().wrapping_add::<SignedDuration>(since_midnight).to_string()
        };
        match *value {
            Value::Null => record.push(""),
            Value::Bool(truth) => {
                record.push_stored(Stored::Truth, if truth { "TRUE" } else { "FALSE" })
            }
            Value::Long(count) if self.is_in_nanoseconds => {
                self.push_time(SignedDuration::from_nanos(count), record)?
            }
            Value::TimestampMillis(count) => {
                self.push_time(SignedDuration::from_millis(count), record)?
            }
            Value::TimestampMicros(count) => {
                self.push_time(SignedDuration::from_micros(count), record)?
            }
            Value::Date(days) => {
                self.push_time(SignedDuration::from_hours(HOURS_A_DAY * i64::from(days)), record)?
            }
            Value::TimeMillis(count) => {
                record.push(&time_of_day(SignedDuration::from_millis(count.into())))
            }
            Value::TimeMicros(count) => {
                record.push(&time_of_day(SignedDuration::from_micros(count)))
            }
            Value::Byte(_)
            | Value::Short(_)
            | Value::Int(_)
            | Value::Long(_)
            | Value::UByte(_)
            | Value::UShort(_)
            | Value::UInt(_)
            | Value::ULong(_) => record.push_stored(Stored::Integer, value),
            Value::Float16(number) => record.push_number(number),
            Value::Float(number) => record.push_number(number),
            Value::Double(number) => record.push_number(number),
            Value::Decimal(_) => {
                record.push_stored(Stored::Number, value.to_string().trim_end_matches('.'))
            }
            Value::Str(ref text) => record.push(text),
            Value::Bytes(ref bytes) => match bytes.as_utf8() {
                Ok(text) => record.push(text),
                Err(_) => record.push(&value.to_string()),
            },
            Value::Group(_) | Value::ListInternal(_) | Value::MapInternal(_) => {
                record.push(&value.to_string())
            }
        }
        Ok(())
    }

    fn push_time(
        &self,
        since_epoch: SignedDuration,
        record: &mut Record,
    ) -> Result<(), ParquetError> {
        let time = EPOCH.checked_add(since_epoch).map_err(|_| {
            ParquetError::General(format!("`{}` has a date beyond the year 9999", self.name))
        })?;
        match self.declared {
            Stored::Date => record.push_stored(Stored::Date, time.date()),
            Stored::Instant => record
                .push_stored(Stored::Instant, format_args!("{} {}Z", time.date(), time.time())),
            _ => record
                .push_stored(Stored::Timestamp, format_args!("{} {}", time.date(), time.time())),
        }
        Ok(())
    }
}
