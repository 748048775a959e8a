//! The code keeps to the table of layers in docs/architecture.md.

use std::{collections::BTreeSet, fs};

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

use crate::support::packs::{read, repository};

const ENGINES: [&str; 3] = ["compile", "meaning", "admission"];

/// Each row's modules, highest first.
fn rows() -> Vec<Vec<String>> {
    let page = read("docs/architecture.md");
    let (_, table) = page.split_once("| Row | Modules |\n|---|---|\n").unwrap();
    let rows = table.lines().take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').skip(1).step_by(2).map(str::to_owned).collect()).collect()
}

/// The module and text of each source file, without its tests and comments.
fn sources() -> Vec<(String, String)> {
    let source = repository("src");
    let files = WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|file| {
        file.extension().is_some_and(|ending| ending == "rs") && !file.ends_with("tests.rs")
    });
    let sources = files.map(|file| {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        (
            top.trim_end_matches(".rs").to_owned(),
            code.filter(|line| !line.trim_start().starts_with("//")).join("\n"),
        )
    });
    sources.filter(|(module, _)| module != "lib" && module != "main").collect()
}

fn used_modules(code: &str) -> BTreeSet<String> {
    let first_word =
        |text: &str| text.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut used = BTreeSet::new();
    for after in code.split("crate::").skip(1) {
        let mut depth = 0;
        for (index, c) in after.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            if depth == 0 {
                used.extend((index == 0).then(|| first_word(after)));
                break;
            }
            used.extend((depth == 1 && "{,".contains(c)).then(|| first_word(&after[index + 1..])));
        }
    }
    used.remove("");
    used
}

#[test]
fn modules_use_only_those_below_them() {
    let order = rows().concat();
    let place = |module: &str| {
        order
            .iter()
            .position(|known| known == module)
            .unwrap_or_else(|| panic!("`{module}` is in no row"))
    };
    let mut faults = BTreeSet::new();
    for (module, code) in sources() {
        for used in used_modules(&code).iter().filter(|used| **used != module) {
            let is_engine = ENGINES.contains(&module.as_str());
            let is_barred = is_engine && ENGINES.contains(&used.as_str());
            let knows_too_much = [("admission", "rules"), ("meaning", "cel"), ("compile", "cel")]
                .contains(&(&module, used));
            if place(used) < place(&module) || is_barred || knows_too_much {
                faults.insert(format!("{module} uses {used}"));
            }
        }
    }
    assert_eq!(faults, BTreeSet::new());
}

#[test]
fn only_the_edges_do_input_and_output() {
    let edges = rows()[..2].concat();
    let io = Regex::new(
        r"\b(fs::|File::|stdin\(|stdout\(|stderr\(|e?println!|process::|tokio::|kube::)",
    )
    .unwrap();
    let inner = sources().into_iter().filter(|(module, _)| !edges.contains(module));
    let faults = inner
        .filter_map(|(module, code)| Some(format!("{module}: {}", io.find(&code)?.as_str())))
        .collect_vec();
    assert_eq!(faults, Vec::<String>::new());
}
