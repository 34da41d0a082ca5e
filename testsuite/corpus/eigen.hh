#include <Eigen/Dense>
#include <Eigen/Sparse>
