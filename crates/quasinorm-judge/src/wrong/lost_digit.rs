//! A digit that was left out.

use crate::digits::Typed;
use crate::wrong::Origin;

pub(super) fn origins(label: Typed, found: &mut impl FnMut(Origin)) {
    let (places, unchanged) = (label.visible() + 1, label.spliced(0, 0, &[]));
    for index in 0..places {
        for digit in i64::from(index == 0)..10 {
            // A 0 after the last decimal changes nothing.
            let original = label.spliced(index, 0, &[digit]);
            if original != unchanged {
                found(Origin::Digits(original, 1.0 / f64::from(places)));
            }
        }
    }
}
