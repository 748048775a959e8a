//! Which policies and CRDs a fixture is replayed with.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::{
    diagnostic::Diagnostics,
    files,
    fixture::{Fixture, Object},
    schema::Catalog,
};

#[derive(Args)]
pub struct Pairing {
    /// Policies and bindings; other objects among them count as `given`
    /// [default: generated-policies/NAME.yaml for cel-tests/NAME, else all of generated-policies]
    #[arg(long, short, value_name = "PATH")]
    pub policies: Vec<PathBuf>,
    /// CRDs, in the place of a rule file's own and of given ones for the same resources
    #[arg(long, value_name = "PATH")]
    pub crds: Vec<PathBuf>,
}

impl Pairing {
    /// The one bundle that a fixture is for. `None` if it is for all the policies.
    pub fn bundle_of(&self, fixture: &Fixture) -> Option<String> {
        let first = fixture.cases.first().filter(|_| self.policies.is_empty())?;
        let file = Path::new(&first.place.source().name).canonicalize().ok()?;
        let tests = Path::new(files::FIXTURES).canonicalize().ok()?;
        let top = Path::new(file.strip_prefix(tests).ok()?.iter().next()?);
        let name = top.file_stem()?.to_str()?;
        bundle_file(name).is_file().then(|| name.to_owned())
    }

    /// The policies and whatever is among them, and the resources known beforehand.
    pub fn read(&self, bundle: Option<&str>) -> Result<(Vec<Object>, Catalog), Diagnostics> {
        let paths = match bundle {
            Some(name) => vec![bundle_file(name)],
            None => files::or_default(&self.policies, files::POLICIES)?,
        };
        let mut problems = Diagnostics::default();
        let objects = problems.keep(files::objects(&paths)).unwrap_or_default();
        let catalog = problems.keep(self.catalog_of(bundle));
        problems.or((objects, catalog.unwrap_or_else(Catalog::builtin)))
    }

    /// The built-in resources, with those of `--crds`, or else of the rules that made the policies.
    pub fn catalog(&self) -> Result<Catalog, Diagnostics> {
        self.catalog_of(None)
    }

    fn catalog_of(&self, bundle: Option<&str>) -> Result<Catalog, Diagnostics> {
        Ok(match files::given_crds(&self.crds)? {
            Some(catalog) => catalog,
            None if self.policies.is_empty() => files::project_crds(bundle),
            None => Catalog::builtin(),
        })
    }
}

fn bundle_file(name: &str) -> PathBuf {
    Path::new(files::POLICIES).join(format!("{name}.yaml"))
}
