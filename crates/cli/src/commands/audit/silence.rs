//! The comment that silences a finding: `# argosmith: allow RULE: REASON`.

use argosmith_argocd::Checkout;
use argosmith_plan::Finding;

/// Drops the findings that a comment allows, and says how many those were.
pub fn apply(findings: &mut Vec<Finding>, checkout: &Checkout) -> usize {
    let before = findings.len();
    findings.retain_mut(|finding| {
        let Some(place) = &finding.source else {
            return true;
        };
        let file = checkout.file(&place.file);
        let text = file.as_ref().and_then(|file| file.text().ok());
        match reason(text.unwrap_or_default(), place.line as usize, &finding.rule) {
            None => true,
            Some("") => {
                finding.message += &format!(
                    "\nnote: the comment silences this once it has a reason: `# argosmith: allow {}: REASON`",
                    finding.rule
                );
                true
            }
            Some(_) => false,
        }
    });
    before - findings.len()
}

/// The reason of a comment for `rule` that ends `line`, or is among the comments right above it.
/// For a whole file, those are the comments that it starts with.
fn reason<'a>(text: &'a str, line: usize, rule: &str) -> Option<&'a str> {
    if !text.contains("argosmith:") {
        return None;
    }
    let lines = Vec::from_iter(text.lines());
    // Within a script, a comment is Lua's.
    let is_comment = |line: &&&str| {
        ["#", "-- "]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let at = (line.checked_sub(1)).unwrap_or_else(|| lines.iter().take_while(is_comment).count());
    let above = lines.get(..at)?.iter().rev().take_while(is_comment);
    lines.get(at).into_iter().chain(above).find_map(|line| {
        let marks = line.match_indices("#").chain(line.match_indices("--"));
        let mut comments = marks.map(|(at, mark)| line[at + mark.len()..].trim_start());
        let said = comments.find_map(|it| it.strip_prefix("argosmith:"))?;
        let said = said.trim_start().strip_prefix("allow ")?.trim_start();
        let (name, reason) = said.split_once([':', ' ']).unwrap_or((said, ""));
        (name == rule).then(|| reason.trim_matches([':', ' ', '\t']))
    })
}
