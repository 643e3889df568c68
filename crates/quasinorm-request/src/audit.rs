//! The options of an audit.

use std::ops::ControlFlow;

use quasinorm::{Audit, Auditor, Progress};
use quasinorm_table::message::Flag;
use quasinorm_table::{Roles, Table, Whole};

use crate::BadOption;

/// The options of an audit.
#[derive(Clone, Debug, Default)]
pub struct AuditRequest {
    /// What the table's columns are for. If it names targets, only those are checked.
    pub roles: Roles,
    /// As [`Auditor::seed`].
    pub seed: u64,
    /// As [`Auditor::valid`].
    pub valid: Vec<f64>,
}

/// A request for an audit whose values are in range.
#[derive(Clone, Debug)]
pub struct AuditJob {
    roles: Roles,
    auditor: Auditor,
}

impl AuditRequest {
    /// Checks each value, which needs no table.
    pub fn check(self) -> Result<AuditJob, BadOption> {
        let auditor =
            self.valid.into_iter().try_fold(Auditor::new().seed(self.seed), Auditor::valid);
        Ok(AuditJob {
            roles: self.roles,
            auditor: auditor.map_err(|cause| BadOption { flag: Flag::Valid, cause })?,
        })
    }
}

impl AuditJob {
    /// Reads all of the table.
    pub fn read(&self, table: Table<'_>) -> Result<Whole, quasinorm_table::Error> {
        table.read_whole(&self.roles)
    }

    /// Audits it. The observer is that of [`Auditor::audit_observed`].
    pub fn audit(
        &self,
        whole: &Whole,
        observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<Audit, quasinorm::Error> {
        let mut auditor = whole.named.iter().copied().fold(self.auditor.clone(), Auditor::only);
        for (column, decisions) in whole.table.decisions.iter().enumerate() {
            for (row, decision) in decisions.iter().cloned() {
                auditor = auditor.decision(column, row, decision);
            }
        }
        auditor.audit_observed(&whole.table.inputs, observer)
    }
}
