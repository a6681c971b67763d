# ruff: noqa: B012, E501, F821, F841
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


def flow(action):
    log = []
    for _ in range(1):
        try:
            log.append("try")
            if action == "break":
                break
            if action == "continue":
                continue
            if action == "return":
                return log
            if action:
                raise action
        except (KeyError, IndexError) as error:
            log.append(type(error).__name__)
        except ArithmeticError:
            log.append("arithmetic")
        else:
            log.append("else")
        finally:
            log.append("finally")
        log.append("after")
    return log


for action in (None, "break", "continue", "return", KeyError, IndexError(1), ZeroDivisionError, ValueError, 5):
    print(raised(flow, action))


def overrides():
    try:
        raise ValueError
    finally:
        return "finally wins"


def in_else():
    try:
        pass
    except ValueError:
        return "caught"
    else:
        raise ValueError


def name_ends():
    try:
        raise ValueError
    except ValueError as error:
        pass
    return error


def again():
    try:
        raise KeyError("first")
    except KeyError:
        try:
            raise ValueError("second")
        except ValueError:
            pass
        raise


def again_in_finally():
    try:
        raise KeyError
    finally:
        raise


def bare():
    raise


def asserts():
    try:
        assert 1 > 2, "message"
    except AssertionError as error:
        return error.args


print([raised(f) for f in (overrides, in_else, name_ends, again, again_in_finally, bare, asserts)])


class Failure(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code


class Quiet(Exception):
    def __init__(self, a, b):
        self.a = a

    def __str__(self):
        return "quiet " + super().__str__()


try:
    try:
        {}["k"]
    except KeyError as inner:
        print(inner, inner.args)
        raise Failure(3) from inner
except ValueError as error:
    print(error, repr(error), error.code, repr(error.__cause__), repr(error.__context__), Quiet(1, 2), repr(Quiet(1, 2)))
try:
    raise KeyboardInterrupt
except Exception:
    print("never")
except BaseException as error:
    print(type(error).__name__, error.__context__)


class Context:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    def __enter__(self):
        print("enter", self.name)
        return self.name, 1

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind, error, traceback is None)
        return self.swallows


def leaves():
    with Context("r"):
        return "returned"




with Context("a", True) as (name, _), Context("b") as pair:
    print(name, pair)
    raise Failure(1)
for _ in range(2):
    with Context("loop"):
        break
print(leaves())
