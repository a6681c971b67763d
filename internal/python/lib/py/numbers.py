"""The kinds of number, to test for."""

from abc import ABCMeta

import numpy


class Number(metaclass=ABCMeta):
    pass


class Complex(Number):
    pass


class Real(Complex):
    pass


class Rational(Real):
    pass


class Integral(Rational):
    pass


Real.register(float)
Integral.register(int)
Complex.register(numpy.inexact)
Real.register(numpy.floating)
Integral.register(numpy.integer)
