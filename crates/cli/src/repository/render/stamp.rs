//! The stamp in a rendered folder, which says whether its files are still the result.

use std::collections::BTreeMap;
use std::path::Path;

use argosmith_model::{Value, object};

use super::charts::sha256;

/// Argo CD reads only `.yaml`, `.yml`, `.json` and `.jsonnet` files, so it passes over this one.
const STAMP_FILE: &str = "render.lock";
const FORMAT: i64 = 1;

/// The result of rendering one app.
pub struct Rendered {
    /// The text of each file, by its name.
    pub files: BTreeMap<String, String>,
    /// Kept in the stamp, so that a run without Helm reports them too.
    pub warnings: Vec<String>,
}

impl Rendered {
    /// What `folder` holds, if it was rendered from `inputs` and nobody has changed it since.
    pub fn committed(folder: &Path, inputs: &str) -> Option<Rendered> {
        let stamp = argosmith_yaml::read(&body(folder, STAMP_FILE)?)
            .ok()?
            .pop()?;
        if stamp["format"] != FORMAT || stamp["inputs"] != inputs {
            return None;
        }
        let texts = |key: &str| stamp[key].items().iter().map(|item| item.text().to_owned());
        let read = |name: String| body(folder, &name).map(|text| (name, text));
        let rendered = Rendered {
            files: texts("files").map(read).collect::<Option<_>>()?,
            warnings: texts("warnings").collect(),
        };
        (stamp["output"] == rendered.digest().as_str()).then_some(rendered)
    }

    /// The files, and the stamp among them.
    pub fn stamped(mut self, inputs: &str) -> BTreeMap<String, String> {
        let stamp = object! {
            "format": FORMAT,
            "inputs": inputs,
            "output": self.digest(),
            "files": Value::list(self.files.keys()).non_empty(),
            "warnings": Value::list(&self.warnings).non_empty(),
        };
        self.files
            .insert(STAMP_FILE.to_owned(), argosmith_yaml::write(&stamp));
        self.files
    }

    fn digest(&self) -> String {
        let files = self.files.iter().flat_map(|(name, text)| [name, text]);
        let digests: String = files
            .chain(&self.warnings)
            .map(|text| sha256(text.as_bytes()))
            .collect();
        sha256(digests.as_bytes())
    }
}

/// A generated file's text below its header, with LF line ends.
fn body(folder: &Path, name: &str) -> Option<String> {
    // Anything but a plain name would lead out of the folder.
    Path::new(name).file_name().filter(|plain| *plain == name)?;
    let text = argosmith_yaml::read_text(&folder.join(name)).ok()?;
    let lines = text
        .lines()
        .skip_while(|line| line.is_empty() || line.starts_with('#'));
    Some(lines.flat_map(|line| [line, "\n"]).collect())
}
