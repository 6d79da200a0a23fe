//! The Git generator, for directories and for files.

use std::collections::BTreeMap;

use argosmith_model::{Value, object};

use super::Generators;
use crate::glob::{Glob, fixed_folder};
use crate::template::{flatten, sanitize_name};
use crate::{Problem, ProblemKind};

impl Generators<'_> {
    pub(super) fn git(&mut self, body: &Value) -> Result<Vec<Value>, Problem> {
        let mut sets = Vec::new();
        if !body["directories"].items().is_empty() {
            for (folder, pattern) in self.matches(body, "directories")? {
                let params = Value::object([]).at(pattern.origin);
                sets.push(self.with_path(params, body, &folder, None)?);
            }
        } else if !body["files"].items().is_empty() {
            for (path, pattern) in self.matches(body, "files")? {
                self.check_depth(&path, pattern);
                let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
                for object in self.objects(body, &path, pattern)? {
                    let params = if self.templater.is_go() {
                        object
                    } else {
                        flatten(&object)
                    };
                    sets.push(self.with_path(params, body, folder, Some(name))?);
                }
            }
        } else {
            let message = "the Git generator has neither `directories` nor `files`";
            return Err(Problem::generator(
                body.origin,
                message,
                "give it a pattern for one of them",
            ));
        }
        Ok(sets)
    }

    /// The paths that the patterns under `key` select, each with the first pattern that does.
    fn matches<'a>(
        &mut self,
        body: &'a Value,
        key: &str,
    ) -> Result<BTreeMap<String, &'a Value>, Problem> {
        let wants_folders = key == "directories";
        let compile = if wants_folders {
            Glob::path
        } else {
            Glob::pathspec
        };
        let (excluded, included): (Vec<_>, Vec<_>) = body[key]
            .items()
            .iter()
            .partition(|item| item["exclude"] == true);
        let mut found = BTreeMap::new();
        for pattern in included.iter().map(|item| &item["path"]) {
            let glob = compile(pattern.text());
            let Some(files) = self.surroundings.files(body, fixed_folder(pattern.text())) else {
                let (repo, revision) = (body["repoURL"].text(), body["revision"].text());
                let message = format!("the files of {repo} at `{revision}` are not at hand");
                return Err(Problem::unknowable(body.origin, message));
            };
            let mut candidates: Vec<&str> = match wants_folders {
                true => files
                    .iter()
                    .flat_map(|file| visible_folders(file))
                    .collect(),
                false => files.iter().map(String::as_str).collect(),
            };
            candidates.dedup();
            candidates.retain(|path| glob.matches(path));
            if candidates.is_empty() {
                let what = if wants_folders { "folder" } else { "file" };
                let help = match glob.is_valid() {
                    true => "write it from the repository's root, with no `/` at either end",
                    false => "the pattern is malformed: check its `[` and `\\`",
                };
                let message = format!("`{}` matches no {what}", pattern.text());
                self.remark(
                    ProblemKind::NoMatch,
                    pattern.origin,
                    message,
                    help.to_owned(),
                );
            }
            for path in candidates {
                found.entry(path.to_owned()).or_insert(pattern);
            }
        }
        for item in excluded {
            let glob = compile(item["path"].text());
            found.retain(|path, _| !glob.matches(path));
        }
        Ok(found)
    }

    fn check_depth(&mut self, path: &str, pattern: &Value) {
        let text = pattern.text().trim_start_matches("./");
        if text.contains('*') && !text.contains("**") && !Glob::doublestar(text).matches(path) {
            self.remark(
                ProblemKind::DeepMatch,
                pattern.origin,
                format!("`{text}` also matches {path}, because here `*` crosses folders"),
                "exclude the deeper files, or write `**` if they are wanted".to_owned(),
            );
        }
    }

    /// A file holds one set of parameters, or a list of them.
    fn objects(&self, git: &Value, path: &str, pattern: &Value) -> Result<Vec<Value>, Problem> {
        let at = |line: u32| pattern.origin.in_file(path, line);
        let fault = |line: u32, cause: String| {
            let message = format!("the Git generator cannot read {path}: {cause}");
            Problem::generator(at(line), message, "correct the file, or exclude it")
        };
        let text = self
            .surroundings
            .read(git, path)
            .map_err(|cause| fault(0, cause))?;
        let documents = argosmith_yaml::read_located(&text, path, pattern.origin)
            .map_err(|error| fault(error.line, error.message))?;
        let objects = match documents.first() {
            None => vec![Value::object([]).at(at(0))],
            Some(list) if list.is_list() => list.items().to_vec(),
            Some(one) => vec![one.clone()],
        };
        match objects.iter().find(|object| !object.is_map()) {
            Some(other) => Err(fault(
                0,
                format!("it holds {}, not a map of parameters", other.type_name()),
            )),
            None => Ok(objects),
        }
    }

    fn with_path(
        &mut self,
        mut params: Value,
        body: &Value,
        folder: &str,
        file: Option<&str>,
    ) -> Result<Value, Problem> {
        let basename = folder.rsplit('/').next().unwrap_or_default();
        let mut names = object! {
            "basename": basename,
            "basenameNormalized": sanitize_name(basename),
            "filename": file,
            "filenameNormalized": file.map(sanitize_name),
        };
        let prefix = body["pathParamPrefix"].text();
        if self.templater.is_go() {
            names.set("path", folder);
            names.set("segments", Value::list(folder.split('/')));
            match prefix {
                "" => params.set("path", names),
                _ => params.set(prefix, object! { "path": names }),
            }
        } else {
            let path = if prefix.is_empty() {
                "path".to_owned()
            } else {
                format!("{prefix}.path")
            };
            params.set(&path, folder);
            for (key, value) in names.entries() {
                params.set(&format!("{path}.{key}"), value);
            }
            for (index, segment) in folder.split('/').enumerate() {
                params.set(&format!("{path}[{index}]"), segment);
            }
        }
        self.with_values(params, &body["values"])
    }
}

/// The folders above a file, outermost first, as far as none is hidden.
fn visible_folders(file: &str) -> impl Iterator<Item = &str> {
    let folders = file.match_indices('/').map(|(end, _)| &file[..end]);
    folders.take_while(|folder| !folder.starts_with('.') && !folder.contains("/."))
}
