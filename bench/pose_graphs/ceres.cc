// The chordal cost in Ceres, as an expert would give it. For the angle a between two rotations,
// |R_j - R_i M|^2 = 8 sin^2(a / 2), so an edge needs only as many residuals as a pose has
// dimensions. They are taken in the frame of pose i, and their Jacobians are written out.
#include <ceres/ceres.h>

#include <algorithm>
#include <vector>

namespace
{
using Eigen::Matrix3d, Eigen::Quaterniond, Eigen::Vector3d;
template <int Rows, int Cols> using RowMajor = Eigen::Matrix<double, Rows, Cols, Eigen::RowMajor>;

// A pose is x, y and an angle.
class PlanarEdge final : public ceres::SizedCostFunction<3, 3, 3>
{
  public:
    explicit PlanarEdge(const double *e)
        : x(e[0]), y(e[1]), angle(e[2]), turn(4 * sqrt(e[3])), shift(sqrt(2 * e[4]))
    {
    }

    bool Evaluate(const double *const *poses, double *r, double **jacobians) const override
    {
        const double *i = poses[0], *j = poses[1], c = shift * cos(i[2]), s = shift * sin(i[2]);
        const double ahead = c * (j[0] - i[0]) + s * (j[1] - i[1]);
        const double left = c * (j[1] - i[1]) - s * (j[0] - i[0]);
        const double half = (j[2] - i[2] - angle) / 2, slope = turn * cos(half) / 2;
        r[0] = ahead - shift * x;
        r[1] = left - shift * y;
        r[2] = turn * sin(half);
        if (jacobians && jacobians[0])
            RowMajor<3, 3>::Map(jacobians[0]) << -c, -s, left, s, -c, -ahead, 0, 0, -slope;
        if (jacobians && jacobians[1])
            RowMajor<3, 3>::Map(jacobians[1]) << c, s, 0, -s, c, 0, 0, 0, slope;
        return true;
    }

  private:
    double x, y, angle, turn, shift;
};

Matrix3d cross(const Vector3d &v)
{
    return (Matrix3d() << 0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0).finished();
}

// A pose is a translation and a quaternion, which a step turns in its own frame. The edges give
// their Jacobians in the step's six coordinates at once.
class Pose final : public ceres::Manifold
{
  public:
    int AmbientSize() const override
    {
        return 7;
    }
    int TangentSize() const override
    {
        return 6;
    }
    bool Plus(const double *x, const double *step, double *y) const override
    {
        const Quaterniond turn(1, step[3] / 2, step[4] / 2, step[5] / 2);
        Vector3d::Map(y) = Vector3d(x) + Vector3d(step);
        Eigen::Map<Quaterniond>(y + 3) = (Quaterniond(x + 3) * turn).normalized();
        return true;
    }
    bool PlusJacobian(const double *, double *jacobian) const override
    {
        RowMajor<7, 6>::Map(jacobian).setIdentity();
        return true;
    }
    bool Minus(const double *, const double *, double *) const override
    {
        return false;
    }
    bool MinusJacobian(const double *, double *) const override
    {
        return false;
    }
};

class SpatialEdge final : public ceres::SizedCostFunction<6, 7, 7>
{
  public:
    explicit SpatialEdge(const double *e)
        : back(e[3], -e[4], -e[5], -e[6]), inverse(back), v(e), turn(4 * sqrt(e[7])),
          shift(sqrt(2 * e[8]))
    {
    }

    bool Evaluate(const double *const *poses, double *r, double **jacobians) const override
    {
        const Quaterniond to_i = Quaterniond(poses[0] + 3).conjugate();
        const Quaterniond miss = back * to_i * Quaterniond(poses[1] + 3);
        const Matrix3d frame = shift * to_i.toRotationMatrix();
        const Vector3d seen = frame * (Vector3d(poses[1]) - Vector3d(poses[0]));
        Vector3d::Map(r) = seen - shift * v;
        Vector3d::Map(r + 3) = turn * miss.vec();
        if (!jacobians)
            return true;
        const Matrix3d even = turn / 2 * miss.w() * Matrix3d::Identity();
        const Matrix3d odd = cross(turn / 2 * miss.vec()), zero = Matrix3d::Zero();
        if (jacobians[0])
            RowMajor<6, 7>::Map(jacobians[0]) << -frame, cross(seen), Vector3d::Zero(), zero,
                (odd - even) * inverse, Vector3d::Zero();
        if (jacobians[1])
            RowMajor<6, 7>::Map(jacobians[1]) << frame, zero, Vector3d::Zero(), zero, even + odd,
                Vector3d::Zero();
        return true;
    }

  private:
    Quaterniond back;
    Matrix3d inverse;
    Vector3d v;
    double turn, shift;
};

struct StopAtTarget final : ceres::IterationCallback {
    double target;
    ceres::CallbackReturnType operator()(const ceres::IterationSummary &now) override
    {
        return now.cost <= target ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
    }
};
} // namespace

// Sets up the problem and solves it until the cost, which it returns, is at most `target`.
extern "C" double solve_by_ceres(size_t d, size_t pose_count, const double *poses,
                                 size_t edge_count, const size_t *ends, const double *edges,
                                 double target, double radius, bool by_eigen, int threads)
{
    const size_t size = d == 2 ? 3 : 7;
    std::vector<double> x(poses, poses + pose_count * size);
    Pose manifold;
    ceres::Problem::Options ownership;
    ownership.manifold_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
    ownership.disable_all_safety_checks = true;
    ceres::Problem problem(ownership);
    for (size_t i = 0; d == 3 && i < pose_count; i++) {
        std::rotate(&x[i * size + 3], &x[i * size + 4], &x[i * size] + 7); // Eigen keeps w last
        problem.AddParameterBlock(&x[i * size], 7, &manifold);
    }
    for (size_t e = 0; e < edge_count; e++) {
        const double *edge = edges + e * (size + 2);
        problem.AddResidualBlock(d == 2 ? static_cast<ceres::CostFunction *>(new PlanarEdge(edge))
                                        : new SpatialEdge(edge),
                                 nullptr, &x[ends[2 * e] * size], &x[ends[2 * e + 1] * size]);
    }
    problem.SetParameterBlockConstant(&x[pose_count / 2 * size]);

    StopAtTarget stop;
    stop.target = target;
    ceres::Solver::Options options;
    options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
    options.sparse_linear_algebra_library_type =
        by_eigen ? ceres::EIGEN_SPARSE : ceres::SUITE_SPARSE;
    options.initial_trust_region_radius = radius;
    options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = 0;
    options.max_num_iterations = 100;
    options.num_threads = threads;
    options.logging_type = ceres::SILENT;
    options.callbacks.push_back(&stop);
    ceres::Solver::Summary summary;
    // Spares it the four OpenMP threads that CHOLMOD would start, as riemopt spares itself.
#pragma omp teams num_teams(1) thread_limit(1)
    ceres::Solve(options, &problem, &summary);
    return summary.final_cost;
}
