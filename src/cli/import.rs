//! `import`

use super::args::Global;
use super::failure::shown;
use super::{Failure, Output, Report, outputs};
use crate::file::MAX_FILE_BYTES;
use crate::{Fx, fx, import};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct ImportArgs {
    /// A glTF, GLB or OBJ file, with up along +y
    model: PathBuf,
    /// The TOML file to write
    out: PathBuf,
    /// What to make of it
    #[arg(long = "as", value_name = "KIND", default_value = if cfg!(feature = "decompose") { "convex" } else { "hull" })]
    kind: Kind,
    /// How many metres one of the model's units is
    #[arg(long, default_value = "1", value_parser = scale)]
    scale: Fx,
    /// How many voxels span the model while it is cut into convex pieces
    #[cfg(feature = "decompose")]
    #[arg(long, value_name = "N", default_value = "64", value_parser = clap::value_parser!(u32).range(8..=512))]
    resolution: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Convex pieces, for a body with hollows
    #[cfg(feature = "decompose")]
    Convex,
    /// One hull
    Hull,
    /// A still mesh
    Mesh,
}

fn scale(text: &str) -> Result<Fx, &'static str> {
    let scale = text.parse().ok().filter(|scale| (fx!(0.000001)..=fx!(1000000)).contains(scale));
    scale.ok_or("it must be a number from 0.000001 to 1000000")
}

pub(super) fn import(args: &ImportArgs, global: &Global) -> Result<Report, Failure> {
    if !args.out.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        return Err(Failure::in_file(&args.out, "its name must end in .toml"));
    }
    Output::Solid.check(Some(&args.out), &[Some(&args.model)])?;
    let failed = |error| Failure::in_file(&args.model, error);
    let mut model = import::open_model_with_assets(&args.model, &global.assets).map_err(failed)?;
    model.vertices.iter_mut().for_each(|at| *at *= args.scale);
    let (text, shapes) = match args.kind {
        #[cfg(feature = "decompose")]
        Kind::Convex => {
            let hulls = import::decompose(&model, args.resolution).map_err(failed)?;
            (import::hulls_file(&hulls), hulls.len())
        }
        Kind::Hull => (import::hulls_file(std::slice::from_ref(&model.vertices)), 1),
        Kind::Mesh => (import::mesh_file(&model), 1),
    };
    let text = text.map_err(failed)?;
    if text.len() > MAX_FILE_BYTES {
        return Err(Failure::in_file(
            &args.model,
            "as text it is past the limit on a file, 64 MiB; name the model itself in the world",
        ));
    }
    outputs::write_text(&args.out, &text)?;

    let mut report = Report::default();
    report.both("triangles", model.triangles.len());
    report.both("shapes", shapes);
    report.row("written", shown(&args.out));
    Ok(report)
}
