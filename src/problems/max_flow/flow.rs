//! A flow, and the residual network in which it is built.

use crate::piecewise::{Number, argmin};

/// Stands between the paths of a [`Flow`].
pub(super) const END_OF_PATH: u32 = u32::MAX;

/// A flow, with the augmenting paths that built it. Arc 2e runs along edge e, and arc 2e + 1 back against it.
#[derive(Clone, Debug)]
pub struct Flow<N> {
    pub(super) edges: usize,
    /// The arcs that may have flow, each with that flow. An arc may be listed twice.
    pub(super) loads: Vec<(u32, N)>,
    pub(super) arcs: Vec<u32>,
    pub(super) value: N,
}

/// The arc of `edge` that has a `net` flow on it, and how much that is.
pub(super) fn load<N: Number>(edge: u32, net: N) -> (u32, N) {
    if net < N::zero() { (2 * edge + 1, -net) } else { (2 * edge, net) }
}

impl<N: Number> Flow<N> {
    /// No flow, on edges with these `capacities`.
    pub fn empty(capacities: impl IntoIterator<Item = N>) -> Self {
        Self { edges: capacities.into_iter().count(), loads: Vec::new(), arcs: Vec::new(), value: N::zero() }
    }

    /// How much reaches the sink.
    pub fn value(&self) -> N {
        self.value
    }

    /// The flow on each edge. It is negative where it runs against an undirected one.
    pub fn on_edges(&self) -> impl Iterator<Item = N> + Clone {
        let mut amounts = vec![N::zero(); self.edges];
        for &(arc, amount) in &self.loads {
            amounts[arc as usize / 2] = if arc % 2 == 0 { amount } else { -amount };
        }
        amounts.into_iter()
    }

    /// The flow and the limit, of those in `capacities`, on each edge that may have flow.
    #[inline]
    pub(super) fn loads(&self, capacities: &[f64]) -> impl Iterator<Item = (N, f64)> + Clone {
        self.loads.iter().map(move |&(arc, amount)| (amount, capacities[arc as usize / 2]))
    }

    /// The augmenting paths in order, as lists of arcs.
    pub fn paths(&self) -> impl Iterator<Item = &[u32]> {
        self.arcs.split(|&arc| arc == END_OF_PATH).filter(|path| !path.is_empty())
    }

    /// The flow with `change` made to every amount, and without its paths.
    #[inline]
    pub(super) fn map<M>(&self, change: impl Fn(N) -> M) -> Flow<M> {
        let loads = self.loads.iter().map(|&(arc, amount)| (arc, change(amount))).collect();
        Flow { edges: self.edges, loads, arcs: Vec::new(), value: change(self.value) }
    }
}

/// How much more each arc can take.
pub(super) struct Residual<N> {
    rooms: Vec<[N; 2]>,
    /// The flow on each edge, if they are undirected. As the difference of two huge rooms it would be rounded away.
    nets: Vec<N>,
    /// The edges that have carried flow, as their first arcs.
    used: Vec<(u32, N)>,
    value: N,
}

impl<N: Number> Residual<N> {
    /// That of no flow within `capacities`.
    #[inline]
    pub fn new(capacities: impl Iterator<Item = N>, is_undirected: bool) -> Self {
        let (mut rooms, mut nets) = (Vec::from_iter(capacities.map(|own| [own, N::zero()])), Vec::new());
        if is_undirected {
            rooms.iter_mut().for_each(|edge| edge[1] = edge[0]);
            nets.resize(rooms.len(), N::zero());
        }
        Self { rooms, nets, used: Vec::with_capacity(32), value: N::zero() }
    }

    /// Sends all that `path` can take, and returns that amount.
    #[inline(always)]
    pub fn augment(&mut self, path: &[u32]) -> N {
        let rooms = self.rooms.as_flattened_mut();
        let along = path.iter().map(|&arc| rooms[arc as usize]);
        let amount = match N::TRACED {
            true => argmin(along).map_or(N::zero(), |(_, least)| least),
            // The first of two that nearly tie may be the larger, and would overload the other.
            false => along.map(N::estimate).reduce(f64::min).unwrap_or(0.0).into(),
        };
        for &arc in path {
            let before = match self.nets.get_mut(arc as usize / 2) {
                Some(net) => std::mem::replace(net, *net + if arc % 2 == 0 { amount } else { -amount }),
                None => rooms[arc as usize | 1],
            };
            if before.constant() == Some(0.0) {
                self.used.push((arc & !1, N::zero()));
            }
            rooms[arc as usize] -= amount;
            rooms[arc as usize ^ 1] += amount;
        }
        self.value += amount;
        amount
    }

    /// Whether `arc` can take no more. Its room is at least zero, so it is either zero for every γ or positive.
    #[inline]
    pub fn is_full(&self, arc: u32) -> bool {
        self.rooms.as_flattened()[arc as usize].constant().is_some_and(|room| room <= 0.0)
    }

    /// The flow that was sent along the paths of `arcs`.
    #[inline]
    pub fn into_flow(self, arcs: Vec<u32>) -> Flow<N> {
        let Self { rooms, nets, used: mut loads, value } = self;
        for own in &mut loads {
            let edge = own.0 / 2;
            *own = nets.get(edge as usize).map_or((own.0, rooms[edge as usize][1]), |&net| load(edge, net));
        }
        Flow { edges: rooms.len(), loads, arcs, value }
    }
}
