//! The x columns of a table by name: their levels, and which of them matter.

use std::fmt::Write;

use ridge_basis_evidence::table::Influence;
use ridge_basis_io::Column;
use serde_json::{Value, json};

use super::labelled::Labelled;
use crate::error::Error;
use crate::questions::curve::Part;
use crate::rounded::Rounded;

/// The most columns that a report lists.
const MOST_LISTED: usize = 30;

impl Labelled {
    /// What `--part` names: a part of the curve, or else the whole of it and an x column, counted from 0.
    /// A column is named as in `-x`, by its header or its position in the file.
    ///
    /// # Errors
    /// It names neither.
    pub fn part_named(&self, name: &str) -> Result<(Part, Option<usize>), Error> {
        let find = |is_named: &dyn Fn(&Column) -> bool| self.x_columns().iter().position(is_named);
        let column = find(&|column| column.name == name)
            .or_else(|| {
                find(&|column| column.header.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name)))
            })
            .or_else(|| find(&|column| name.parse() == Ok(column.position)))
            .or_else(|| find(&|column| column.is_called(name)));
        match (name.parse(), column) {
            (Ok(part), column) if column.is_none() || self.model.is_curve() => Ok((part, None)),
            (_, Some(column)) => Ok((Part::Whole, Some(column))),
            _ => Err(Error::NoPart(name.into())),
        }
    }

    /// The columns that a point has: all the x columns, or the one whose effect is asked for.
    pub fn columns_asked(&self, effect: Option<usize>) -> &[Column] {
        effect.and_then(|column| self.x_columns().get(column..=column)).unwrap_or(self.x_columns())
    }

    /// An error about a level, with its name.
    pub(super) fn named(&self, error: Error) -> Error {
        let Error::UnseenLevel { column, level } = error else { return error };
        let column = &self.x_columns()[column];
        match column.levels.get(level as usize).filter(|_| level >= 0.0 && level.fract() == 0.0) {
            Some(name) => Error::UnseenName { column: column.name.clone(), level: name.clone() },
            None => error,
        }
    }

    /// The columns of an automatic fit, the largest effect first, as lines of a report.
    pub(super) fn influence_table(&self) -> Option<String> {
        let ranked = self.model.ranked_columns();
        let mut table = format!("{:>12}  {:<28}  column\n", "effect (sd)", "kind");
        for &column in ranked.iter().take(MOST_LISTED) {
            let (own, name) = (&self.model.influences()[column], &self.x_columns()[column].name);
            let kind = self.kind_of(column, own);
            writeln!(table, "{:>12}  {kind:<28}  {name}", Rounded(own.size, 3)).ok()?;
        }
        if ranked.len() > MOST_LISTED {
            writeln!(table, "{:>12}  and {} more that matter less", "…", ranked.len() - MOST_LISTED).ok()?;
        }
        (!ranked.is_empty()).then_some(table)
    }

    /// The fields that a table adds to the JSON report.
    pub(super) fn add_columns(&self, report: &mut Value) {
        let model = &self.model;
        let levels = |column: &Column, levels: &[usize]| -> Value {
            levels.iter().filter_map(|&level| column.levels.get(level).cloned()).collect()
        };
        for factor in model.factors() {
            let column = &self.x_columns()[factor.column];
            report["levels"][&column.name] = levels(column, &factor.levels);
        }
        if model.influences().is_empty() {
            return;
        }
        let influence = |(own, column): (&Influence, &Column)| {
            json!({"column": column.name, "size": own.size, "log_odds": own.log_odds, "matters": own.matters(),
                "curved": own.is_curved, "interacts": own.interacts})
        };
        report["effects"] = model.influences().iter().zip(self.x_columns()).map(influence).collect();
        let interactions = model.interactions();
        report["interactions"] = interactions
            .map(|own| json!({"size": own.size, "log_odds": own.log_odds, "clear": own.are_clear()}))
            .into();
    }

    fn kind_of(&self, column: usize, influence: &Influence) -> String {
        let rises = || {
            let ends = self.model.effect(column, &self.model.spans()[column].grid(2));
            ends.is_ok_and(|ends| ends.mean[1] > ends.mean[0])
        };
        let shape = match () {
            () if !influence.matters() => return "no clear effect".into(),
            () if !influence.matters_alone() => return "only with other columns".into(),
            () if self.model.factor(column).is_some() => "levels",
            () if influence.is_curved => "curved",
            () if rises() => "rises",
            () => "falls",
        };
        if influence.interacts { format!("{shape}, interacts") } else { shape.into() }
    }
}
