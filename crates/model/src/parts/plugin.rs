//! Config management plugins.

use crate::{
    Bytes, Checked, EnvName, Image, List, Map, Quantity, Text, Values, check_name, invalid,
    reads_as_plain_text,
};

kind! {
    /// A tool that turns a folder into manifests, run as a sidecar of Argo CD's repo server.
    block ConfigManagementPlugin = config_management_plugin {
        /// What an app's `plugin!` calls it.
        name: PluginName [required],
        /// The sidecar's image, which holds the tool. It runs as user 999.
        image: Image [required],
        /// The command that prints the manifests, with its arguments. It runs in the source's folder.
        generate: List<Text> [required],
        /// A command that runs first, to fetch dependencies.
        init: List<Text>,
        /// Its version, which Argo CD adds to its name.
        version: Text,
        /// A glob of files. Argo CD then also uses the plugin for any source that has such a file.
        discover: Text,
        /// Whether files keep their modes, so that scripts in the repository can run. Default: `false`.
        preserve_file_mode: bool,
        /// Whether it gets the repository's Git credentials. Default: `false`.
        provide_git_credentials: bool,
        /// The sidecar's environment variables.
        env: Map<EnvName, Text>,
        /// The CPU that the sidecar requests.
        cpu: Quantity,
        /// The memory that the sidecar requests, and is limited to.
        memory: Bytes,
        /// Merges into the sidecar's container, for what no field models.
        container: Values,
    }
}

text! {
    /// A DNS label of at most 55 characters, which YAML does not read as a number or a boolean.
    PluginName => plugin_name;
}

fn plugin_name(text: &str) -> Checked {
    check_name(text, 55, "Kubernetes, in the name of the sidecar's volume,")?;
    if reads_as_plain_text(text) {
        return Ok(());
    }
    invalid(
        format!(
            "Argo CD's chart prints {text:?} without quotes, so the sidecar could not read its own name"
        ),
        "choose a name that starts with a letter and is not a word like `no` or `true`",
    )
}
