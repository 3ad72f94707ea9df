//! A name for each basis function, in the user's x.

use ridge_basis_basis::{Basis, Bump, Family, Tabular, Term};

use super::labelled::Labelled;
use crate::rounded::Rounded;

impl Labelled {
    /// A name for each of the model's [`coefficients`](crate::Model::coefficients).
    pub fn coefficient_names(&self) -> Vec<String> {
        let names = |(_, basis): (f64, &Family)| self.names_of(basis);
        // The weight of P₀ is the curve's mean level, which nobody means by a polynomial's constant.
        let constant =
            if let Family::Polynomial(_) = self.model.basis() { "Legendre P0" } else { "constant" };
        let bias = self.model.has_constant().then(|| constant.to_owned());
        bias.into_iter().chain(self.model.bases().flat_map(names)).collect()
    }

    fn names_of(&self, basis: &Family) -> Vec<String> {
        let place = |u: f64| self.place(self.model.unwarped(u));
        let bump =
            |Bump { centre, width }| format!("Gaussian at {}, width {}", place(centre), Rounded(width, 4));
        let wave = |function: usize| if function.is_multiple_of(2) { "cosine" } else { "sine" };
        let functions = 0..basis.count();
        match basis {
            Family::Linear(_) if self.model.log_x().is_some() => {
                vec![format!("ln({})", self.x_columns()[0].name)]
            }
            Family::Linear(_) => self.x_columns().iter().map(|column| column.name.clone()).collect(),
            Family::Gaussian(basis) => {
                basis.centres().into_iter().map(|centre| format!("Gaussian at {}", place(centre))).collect()
            }
            Family::Sigmoid(basis) => {
                basis.centres().into_iter().map(|centre| format!("sigmoid at {}", place(centre))).collect()
            }
            Family::Monomial(_) => functions.map(|function| format!("x^{}", function + 1)).collect(),
            Family::Polynomial(basis) if basis.is_through_origin() => {
                functions.map(|degree| format!("x × Legendre P{degree}")).collect()
            }
            Family::Polynomial(_) => {
                functions.map(|function| format!("Legendre P{}", function + 1)).collect()
            }
            Family::Multiscale(basis) => basis.bumps().iter().copied().map(bump).collect(),
            Family::Rung(rung) if rung.is_cyclic(0) => functions
                .map(|function| {
                    format!("{} × {}", wave(function), bump(rung.bump(rung.places()[function / 2])))
                })
                .collect(),
            Family::Rung(rung) => rung.places().iter().map(|&at| bump(rung.bump(at))).collect(),
            Family::Cycle(cycle) => functions
                .map(|function| {
                    format!(
                        "{} {} of period {}",
                        wave(function),
                        function / 2 + 1,
                        self.length(cycle.period(), 6)
                    )
                })
                .collect(),
            Family::Steps(steps) => {
                steps.edges().iter().map(|edge| format!("step at {}", place(edge.centre))).collect()
            }
            Family::Tabular(basis) => self.names_of_terms(basis),
            Family::Trend(_) => vec!["line".into()],
            Family::Joined(joined) => joined.terms().iter().flat_map(|term| self.names_of(term)).collect(),
            _ => functions.map(|function| format!("function {}", function + 1)).collect(),
        }
    }

    /// A name for each function of a table.
    fn names_of_terms(&self, basis: &Tabular) -> Vec<String> {
        let of_term = |(term, _): (&Term, _)| {
            let column = term.column().map(|column| &self.x_columns()[column]);
            let name = column.map_or("the interactions", |column| &column.name);
            let level = |&level: &usize| {
                let own = column.and_then(|column| column.levels.get(level)).cloned();
                format!("{name} = {}", own.unwrap_or_else(|| level.to_string()))
            };
            match term {
                Term::Line(_) if self.model.is_automatic() => vec![format!("line in {name}")],
                Term::Line(_) => vec![name.to_owned()],
                Term::Levels(factor) => factor.levels.iter().map(level).collect(),
                Term::Gaussians(own) => vec![format!("Gaussian in {name}"); own.count()],
            }
        };
        basis.terms().flat_map(of_term).collect()
    }
}
