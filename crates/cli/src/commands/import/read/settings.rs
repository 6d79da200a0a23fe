//! argocd-cm's data, split into health scripts and other keys.

use argosmith_model::Value;

use super::repo::embedded;

const SINGLE_KEY: &str = "resource.customizations";
const SCRIPT: &str = "health.lua";
const OPEN_LIBS: &str = "health.lua.useOpenLibs";

/// What argocd-cm says, whichever way its health checks are spelt.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// Every value is a string.
    pub keys: Value,
    /// In the order of their group and kind.
    pub checks: Vec<Check>,
}

#[derive(Clone, PartialEq)]
pub struct Check {
    pub group: String,
    pub kind: String,
    pub lua: Value,
    pub open_libs: bool,
}

impl Check {
    /// `group/Kind`, or the bare kind for the core group.
    pub fn id(&self) -> String {
        match self.group.as_str() {
            "" => self.kind.clone(),
            group => format!("{group}/{}", self.kind),
        }
    }
}

impl Settings {
    pub fn read(data: &Value) -> Settings {
        let mut settings = Settings::default();
        let mut open = Vec::new();
        for (key, value) in data.entries().iter().filter(|(_, it)| !it.is_null()) {
            let split = |kind: &str| {
                let id = key.strip_prefix(&format!("{SINGLE_KEY}.{kind}."))?;
                Some(match id {
                    "all" => "*/*".to_owned(),
                    id => id.replacen('_', "/", 1),
                })
            };
            if let Some(id) = split("health") {
                settings.add_check(&id, value, false);
            } else if let Some(id) = split("useOpenLibs") {
                open.push((id, key, value));
            } else {
                let text = Value::from(value.scalar_text()).at(value.origin);
                settings.keys.set(key, text);
            }
        }
        settings.split_single_key();
        for (id, key, value) in open {
            match settings.checks.iter_mut().find(|check| check.id() == id) {
                Some(check) => check.open_libs = value.scalar_text() == "true",
                None => settings.keys.set(key, value.scalar_text()),
            }
        }
        settings.checks.sort_by_key(Check::id);
        settings
    }

    /// The first script for a kind wins, since a split key outranks the single one.
    fn add_check(&mut self, id: &str, lua: &Value, open_libs: bool) {
        let (group, kind) = id.split_once('/').unwrap_or(("", id));
        let text = format!("{}\n", lua.text().trim_end());
        if !self.checks.iter().any(|check| check.id() == id) {
            self.checks.push(Check {
                group: group.to_owned(),
                kind: kind.to_owned(),
                lua: Value::from(text).at(lua.origin),
                open_libs,
            });
        }
    }

    fn split_single_key(&mut self) {
        let text = self.keys[SINGLE_KEY].clone();
        let Ok([mut kinds]) = <[Value; 1]>::try_from(embedded(&text).unwrap_or_default()) else {
            return;
        };
        if !kinds.is_map() {
            return;
        }
        for (id, parts) in kinds.entries_mut() {
            if let Some(lua) = parts.remove(SCRIPT) {
                let open_libs = parts.remove(OPEN_LIBS).is_some_and(|it| it == true);
                self.add_check(id, &lua, open_libs);
            }
        }
        (kinds.entries_mut()).retain(|(_, parts)| !parts.entries().is_empty());
        self.keys.remove(SINGLE_KEY);
        if !kinds.entries().is_empty() {
            let rest = Value::from(argosmith_yaml::write(&kinds)).at(text.origin);
            self.keys.set(SINGLE_KEY, rest);
        }
    }
}
