//! A pattern in Go's dialect, and on the next line a text to search.

use std::sync::LazyLock;

use fieldfence::cel::{Expect, Failure, Output, Program};
use serde_json::json;

use super::{cel, repository};

/// The ways to search agree with each other, and a group changes nothing.
static AGREEMENT: LazyLock<Program> = LazyLock::new(|| {
    let expression = r"[[object.text.findAll(object.pattern)]].all(each, each.all(found,
        object.text.matches(object.pattern) == (found.size() > 0)
        && object.text.find(object.pattern) == found[?0].orValue('')
        && (object.pattern.contains(r'\Q') || object.text.findAll('(' + object.pattern + ')') == found)))";
    cel::ENVIRONMENT.compile(expression, Expect::Bool).unwrap()
});

pub fn seeds() -> Vec<String> {
    let patterns = repository::samples("regex").into_iter();
    patterns.map(|pattern| format!("{pattern}\nab 12-Cé")).collect()
}

pub fn check(text: &str) {
    let (pattern, text) = text.split_once('\n').unwrap_or((text, ""));
    let inputs = json!({"object": {"pattern": pattern, "text": text}});
    match cel::evaluate(&AGREEMENT, &inputs).result {
        Ok(output) => assert_eq!(output, Output::Bool(true)),
        // Whatever Go accepts must compile, unless it is huge.
        Err(Failure::Unsupported(cause)) => assert!(may_be_huge(pattern), "{cause}"),
        Err(_) => {}
    }
}

fn may_be_huge(pattern: &str) -> bool {
    let is_counted = pattern.split('{').skip(1).any(|rest| rest.starts_with(char::is_numeric));
    pattern.len() > 100 || (is_counted && pattern.to_lowercase().contains(r"\p"))
}
