//! A layer's data, read as one vertical span for each row.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

/// Fewer rows than this are not worth a thread.
const ROWS_PER_THREAD: usize = 1 << 16;

type Column<'a> = Cow<'a, [f64]>;

#[derive(Clone, Debug)]
pub(crate) struct Rows<'a> {
    x: Column<'a>,
    y: Column<'a>,
    reach: Reach<'a>,
}

/// How far a row's span reaches from its y.
#[derive(Clone, Debug)]
enum Reach<'a> {
    Nowhere,
    Zero,
    EitherSide(Column<'a>),
    To(Column<'a>),
}

/// One row: from `base` to `tip` at `x`. For a point the two are equal.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) x: f64,
    pub(crate) base: f64,
    pub(crate) tip: f64,
}

impl Span {
    pub(crate) fn is_finite(self) -> bool {
        self.x.is_finite() & self.base.is_finite() & self.tip.is_finite()
    }
}

impl<'a> Rows<'a> {
    pub(crate) fn none() -> Self {
        Self::at(Column::default(), Column::default())
    }

    pub(crate) fn at(x: Column<'a>, y: Column<'a>) -> Self {
        Self { x, y, reach: Reach::Nowhere }
    }

    pub(crate) fn up_to(x: Column<'a>, y: Column<'a>) -> Self {
        Self { x, y, reach: Reach::Zero }
    }

    pub(crate) fn around(x: Column<'a>, y: Column<'a>, half_height: Column<'a>) -> Self {
        Self { x, y, reach: Reach::EitherSide(half_height) }
    }

    pub(crate) fn between(x: Column<'a>, low: Column<'a>, high: Column<'a>) -> Self {
        Self { x, y: high, reach: Reach::To(low) }
    }

    pub(crate) fn len(&self) -> usize {
        let paired = self.x.len().min(self.y.len());
        match &self.reach {
            Reach::Nowhere | Reach::Zero => paired,
            Reach::EitherSide(third) | Reach::To(third) => paired.min(third.len()),
        }
    }

    /// Only the rows whose x is in the window.
    pub(crate) fn within(self, window: RangeInclusive<f64>) -> Self {
        if window == (f64::NEG_INFINITY..=f64::INFINITY) {
            return self;
        }
        let keep = |column: &Column| -> Column<'a> {
            self.x
                .iter()
                .zip(column.iter())
                .filter(|(x, _)| window.contains(x))
                .map(|(_, &value)| value)
                .collect()
        };
        let reach = match &self.reach {
            Reach::EitherSide(half) => Reach::EitherSide(keep(half)),
            Reach::To(low) => Reach::To(keep(low)),
            other => other.clone(),
        };
        Self { x: keep(&self.x), y: keep(&self.y), reach }
    }

    pub(crate) fn to_vec(&self) -> Vec<Span> {
        let mut spans = Vec::with_capacity(self.len());
        self.visit(0..self.len(), |span| spans.push(span));
        spans
    }

    /// Folds consecutive shares of the rows in parallel, and merges the results in order.
    pub(crate) fn fold<T: Send>(
        &self,
        empty: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Span) + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let fold_share = |share: Range<usize>| {
            let mut total = empty();
            self.visit(share, |span| add(&mut total, span));
            total
        };
        let len = self.len();
        if len <= ROWS_PER_THREAD {
            return fold_share(0..len);
        }
        let size = len.div_ceil(rayon::current_num_threads()).max(ROWS_PER_THREAD);
        let starts = (0..len).into_par_iter().step_by(size);
        starts
            .map(|start| fold_share(start..len.min(start + size)))
            .reduce_with(&merge)
            .unwrap_or_else(&empty)
    }

    #[inline(always)]
    fn visit(&self, share: Range<usize>, mut visit: impl FnMut(Span)) {
        // With a single call, `visit` is inlined however large it is.
        for ((&x, &y), row) in self.x[share.clone()].iter().zip(&self.y[share.clone()]).zip(share) {
            let (base, tip) = match &self.reach {
                Reach::Nowhere => (y, y),
                Reach::Zero => (0.0, y),
                Reach::EitherSide(half) => (y - half[row].abs(), y + half[row].abs()),
                Reach::To(low) => (low[row], y),
            };
            visit(Span { x, base, tip });
        }
    }
}
