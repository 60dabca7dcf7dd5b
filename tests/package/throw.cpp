// An exception passes from a callback through the library, and the next solve is right.
#include <cmath>
#include <riemopt.h>

static int cost(const ro_batch *b, double *f, double *grad, void *throws)
{
    if (*static_cast<bool *>(throws))
        throw 1;
    *f += b->x[0];
    if (grad)
        grad[0] += 1;
    return 0;
}

int main()
{
    bool throws = true;
    ro_manifold *circle = nullptr;
    ro_problem *problem = nullptr;
    double x[] = {0, 1};
    ro_sphere_create(&circle, 2, nullptr);
    ro_problem_create(&problem, circle, 1, cost, &throws, 0);
    try {
        ro_solve(problem, "auto", "threads=1", x, nullptr);
        return 1;
    } catch (int) {
        throws = false;
    }
    return ro_solve(problem, "auto", nullptr, x, nullptr) || std::fabs(x[0] + 1) > 1e-12;
}
