//! Runs the fuzz targets on their seeds, so that they keep working between runs of `make fuzz`.

pub mod targets;

#[test]
fn every_target_holds_on_its_seeds() {
    const SAMPLE: usize = 40;
    for target in targets::ALL {
        let seeds = (target.seeds)();
        assert!(seeds.len() >= 10, "`{}` has {} seeds", target.name, seeds.len());
        seeds.iter().step_by(seeds.len().div_ceil(SAMPLE)).for_each(|seed| (target.check)(seed));
    }
}

#[test]
fn make_fuzz_runs_every_target() {
    let names = targets::ALL.map(|target| target.name).join(" ");
    assert!(include_str!("../../../Makefile").contains(&format!("FUZZ_TARGETS := {names}\n")));
}
