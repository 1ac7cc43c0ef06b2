//! Adam (Kingma and Ba, 2015), with its usual constants.

const DECAY: (f64, f64) = (0.9, 0.999);

pub(super) struct Adam {
    first: Vec<f64>,
    second: Vec<f64>,
    steps: i32,
    /// Keeps the step finite. It is in the units of the gradient.
    epsilon: f64,
}

impl Adam {
    /// For `count` weights whose gradients are of about this `size`.
    pub fn new(count: usize, size: f64) -> Self {
        Self { first: vec![0.0; count], second: vec![0.0; count], steps: 0, epsilon: 1e-8 * size }
    }

    pub fn step(&mut self, weights: &mut [f64], gradient: &[f64], rate: f64) {
        self.steps = self.steps.saturating_add(1);
        let (step, unbias) = (rate / (1.0 - DECAY.0.powi(self.steps)), (1.0 - DECAY.1.powi(self.steps)).recip());
        for (((weight, &slope), first), second) in
            weights.iter_mut().zip(gradient).zip(&mut self.first).zip(&mut self.second)
        {
            // Arithmetic on a moment that has decayed to a subnormal number is very slow.
            *first = if first.abs() < 1e-290 { 0.0 } else { DECAY.0 * *first } + (1.0 - DECAY.0) * slope;
            *second = DECAY.1 * *second + (1.0 - DECAY.1) * slope * slope;
            *weight -= step * *first / ((*second * unbias).sqrt() + self.epsilon);
        }
    }
}
