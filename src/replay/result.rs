//! What became of a case: the model that every report is made from.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::Change;
use crate::{
    admission::{Explanation, Failure},
    request::{User, Verdict},
    yaml::Place,
};

/// It holds no secret: those in messages and values have been replaced.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(rename = "file", serialize_with = "file_name")]
    pub place: Place,
    pub expected: Verdict,
    /// Text that one of the messages had to contain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_message: Option<String>,
    pub outcome: Outcome,
    pub passed: bool,
    /// In the server's words: refusals, then warnings, then audits. Or else why it is unsupported.
    pub messages: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub audit_annotations: BTreeMap<String, String>,
    /// A namespace whose labels a policy read, though it was not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumed_namespace: Option<String>,
    /// Only for a case that failed.
    #[serde(flatten)]
    pub details: Option<Box<Details>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Decided(Verdict),
    /// The server's answer cannot be known offline.
    Unsupported,
}

/// What somebody needs in order to understand a failed case.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    /// `update Deployment shop/web`.
    pub request: String,
    pub user: User,
    /// What an update changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// Why no policy, or too few, objected. The nearest miss is first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Decided(verdict) => verdict.as_str(),
            Self::Unsupported => "unsupported",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

fn file_name<S: Serializer>(place: &Place, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&place.source().name)
}
