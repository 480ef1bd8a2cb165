// Gravitational accelerations over an array of structs.
// Workload: nbody
#include <math.h>

typedef struct {
  double x, y, z, mass, ax, ay, az;
} body;

void kernel(int n, double softening, body *bodies) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      double dx = bodies[j].x - bodies[i].x;
      double dy = bodies[j].y - bodies[i].y;
      double dz = bodies[j].z - bodies[i].z;
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = bodies[j].mass / (r2 * sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    bodies[i].ax = ax;
    bodies[i].ay = ay;
    bodies[i].az = az;
  }
}
