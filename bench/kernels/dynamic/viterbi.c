// The forward pass of Viterbi decoding, with back pointers.
// Workload: viterbi
#include <math.h>

void kernel(int steps, int states, int symbols, const int *observed,
            const float *transition, const float *emission, float *score,
            int *previous) {
  for (int t = 1; t < steps; t++)
    for (int to = 0; to < states; to++) {
      float best = -INFINITY;
      int source = 0;
      for (int from = 0; from < states; from++) {
        float s =
            score[(t - 1) * states + from] + transition[from * states + to];
        if (s > best) {
          best = s;
          source = from;
        }
      }
      score[t * states + to] = best + emission[to * symbols + observed[t]];
      previous[t * states + to] = source;
    }
}
