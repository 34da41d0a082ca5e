/* Eigen: products, factorizations, geometry and a sparse system. */
#include "eigen.hh"

#include <iostream>

static Eigen::MatrixXd hilbert(int size)
{
    Eigen::MatrixXd matrix(size, size);
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            matrix(row, column) = 1.0 / (row + column + 1) + (row == column ? 1 : 0);
    return matrix;
}

static bool solves_dense()
{
    Eigen::MatrixXd matrix = hilbert(24);
    Eigen::VectorXd wanted = Eigen::VectorXd::LinSpaced(24, 1, 24);
    Eigen::VectorXd given = matrix * wanted;
    Eigen::MatrixXd square = matrix * matrix;
    std::cout << square.block(0, 0, 2, 3) << "\n" << square.array().abs().maxCoeff() << "\n";
    return matrix.partialPivLu().solve(given).isApprox(wanted) &&
           matrix.llt().solve(given).isApprox(wanted);
}

static bool turns()
{
    Eigen::Quaterniond turn(Eigen::AngleAxisd(0.5, Eigen::Vector3d::UnitZ()));
    Eigen::Matrix3d matrix = turn.toRotationMatrix();
    Eigen::Vector3d point(1, 2, 3);
    std::cout << (turn * point).cross(point).transpose() << " " << matrix.determinant() << "\n";
    return (matrix.inverse() * (matrix * point)).isApprox(point);
}

static bool multiplies_sparse()
{
    std::vector<Eigen::Triplet<double>> entries;
    for (int at = 0; at < 10; at++) {
        entries.emplace_back(at, at, 2);
        if (at > 0)
            entries.emplace_back(at, at - 1, -1);
    }
    Eigen::SparseMatrix<double> matrix(10, 10);
    matrix.setFromTriplets(entries.begin(), entries.end());
    Eigen::VectorXd sums = matrix * Eigen::VectorXd::Ones(10);
    return sums.sum() == 11;
}

int main()
{
    return solves_dense() && turns() && multiplies_sparse() ? 0 : 1;
}
