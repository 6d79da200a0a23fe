//! What a cluster has that the fleet does not deploy.

use super::provider::DataKey;
use super::setting_texts::KindName;
use crate::{File, LabelKey, LabelValue, List, Map, Name, Text};

kind! {
    /// An object that is on a cluster before the fleet is, because a person, Terraform or the cloud
    /// has made it. Other objects may refer to it. Nothing is deployed from it.
    block ExistingObject = existing {
        /// Its kind, such as `"ConfigMap"`.
        kind: KindName [required],
        /// Its name. Default: any name.
        name: Text,
        /// Its namespace. Default: every namespace.
        namespace: Name,
        /// All the keys of a ConfigMap or a Secret. Default: its keys are not checked.
        keys: List<DataKey>,
        /// Its labels, such as a Namespace's Pod Security level.
        labels: Map<LabelKey, LabelValue>,
    }
}

either! {
    /// An `existing!`, or a YAML file of such objects, such as CRDs with their schemas.
    Existing, text: File(File) {
        Object(ExistingObject),
    }
}
