# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 07b · Backpropagation
#
# **A network has thousands of weights. How does it get the slope of the loss in all of them at
# once?**

# %% [markdown] tags=["fragment"]
# Lesson 06 found a slope by nudging. That takes a run of the network for every weight, at every
# step. **Backpropagation** gets all the slopes from one run forwards and one run backwards.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 40 minutes) you will write the backward step of a dense
# layer and of a ReLU, check both by nudging, and train lesson 07's network with them.

# %%
import numpy as np

from course import nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.errors import CourseError
from course.exercises import check, guess, hint, solution
from course.exercises.lesson07b import yours_or_ours
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

# %% [markdown]
# ## One number, there and back
#
# Here is the smallest network with a hidden layer: one input, one ReLU unit and one output.


# %% tags=["show-code"]
def tiny_loss(first, second, x=2.0, target=10.0):
    total = first * x
    hidden = max(total, 0)
    forecast = second * hidden
    return (forecast - target) ** 2


print(f"loss: {tiny_loss(first=1.5, second=4.0)}")  # total 3, hidden 3, forecast 12

# %% [markdown]
# A nudge to `first` moves `total`, which moves `hidden`, then `forecast`, then the loss. Each link
# multiplies the nudge by its own slope. So the slope of the whole chain is the product of the
# links' slopes. That is the **chain rule**. With $w$, $z$, $a$ and $\hat{y}$ for those four:
#
# $$\frac{dL}{dw} = \frac{dL}{d\hat{y}} \, \frac{d\hat{y}}{da} \, \frac{da}{dz} \, \frac{dz}{dw}$$

# %% [markdown]
# Computing the loss $L$ is the **forward pass**. The **backward pass** starts at the loss, and
# takes this product from left to right. A name such as `d_hidden` means "the slope of the loss in
# `hidden`". As all else is held still, it is a **partial derivative**, $\partial L / \partial a$.

# %% tags=["slide", "show-code"]
d_forecast = 2 * (12 - 10)  # the slope of error ** 2 is 2 * error
d_second = d_forecast * 3  # a nudge to `second` is multiplied by hidden, which is 3
d_hidden = d_forecast * 4  # a nudge to `hidden` is multiplied by second, which is 4
d_total = d_hidden * 1  # total is positive, so the ReLU passes a nudge on unchanged
d_first = d_total * 2  # a nudge to `first` is multiplied by x, which is 2

by_nudging = (tiny_loss(1.5 + 1e-6, 4.0) - tiny_loss(1.5 - 1e-6, 4.0)) / 2e-6
print(f"slope in `first`: {d_first} by the chain rule, {by_nudging:.4f} by nudging")

# %% tags=["nbval-check-output"]
claim(abs(d_first - by_nudging) < 1e-4, "the chain rule agrees with the nudge")

# %% [markdown]
# Each line used only two things: the slope from the step after it, and a value from the way
# forwards. So a layer needs to know nothing about the rest of the network. It is handed `d_y`, the
# gradient at its output, and hands back `d_x`, the gradient at its input:
#
# $$\frac{\partial L}{\partial x} = \frac{\partial L}{\partial y} \, \frac{\partial y}{\partial x}$$

# %% [markdown]
# ## Backwards through a ReLU
#
# **Predict:** make `first` -1.5, so that the ReLU's input is negative and the forecast is far too
# low. What is the slope of the loss in `first`?

# %%
its_sign = guess("?", a="positive", b="negative", c="zero")

# %% tags=["slide", "show-code"]
when_silent = (tiny_loss(-1.5 + 1e-6, 4.0) - tiny_loss(-1.5 - 1e-6, 4.0)) / 2e-6
print(f"loss: {tiny_loss(-1.5, 4.0)}, slope in `first`: {when_silent}")

# %%
its_sign.reveal(a=when_silent > 0, b=when_silent < 0, c=when_silent == 0)

# %% tags=["nbval-check-output"]
claim(when_silent == 0, "no gradient passes through a silent ReLU")


# %% [markdown] tags=["fragment"]
# The loss is large, yet the slope is zero: after a small nudge, the unit still gives 0. A ReLU is
# a gate. It lets the gradient back only where it let the input through.

# %% [markdown]
# **Exercise.** Write that for whole arrays. Where `x` is exactly 0, count the gate as shut.


# %%
def relu_backward(x, d_y):
    """For y = np.maximum(x, 0), return d_x. All these arrays have the same shape.

    relu_backward(np.array([3.0, -2.0]), np.array([-5.0, 7.0])) -> [-5, 0]
    """
    ...


check(relu_backward)

# %% [markdown]
# ## Backwards through a dense layer
#
# A dense layer computes `y = x @ kernel + bias`. It owes three gradients: one for the layer before
# it, and two for descent to use. Each has the shape of the thing that it belongs to.
#
# | Array | Shape | A nudge to one of its numbers moves |
# |---|---|---|
# | `x` | (examples, inputs) | each output of that example, times the weight between the two |
# | `kernel` | (inputs, units) | that unit's output in each example, times that example's input |
# | `bias` | (units,) | that unit's output in each example, by the nudge itself |

# %% [markdown]
# One rule is new. When a number reaches the loss by several paths, their slopes **add up**. The
# weight $W_{ij}$, from input $i$ to unit $j$, has one path through each example $n$:
#
# $$\frac{\partial L}{\partial W_{ij}} = \sum_n x_{ni} \, \frac{\partial L}{\partial y_{nj}}$$

# %% [markdown]
# Here is that sum for the weight from input 2 to unit 1.

# %% tags=["show-code"]
rng = np.random.default_rng(0)
x, kernel, bias = rng.normal(size=(5, 3)), rng.normal(size=(3, 2)), rng.normal(size=2)
d_y = rng.normal(size=(5, 2))  # as if the next layer had handed it back

one_slope = sum(x[example, 2] * d_y[example, 1] for example in range(5))
print(f"d_kernel[2, 1]: {one_slope:.4f}")


# %% [markdown]
# **Exercise.** Return all three gradients, with no loops: they would be far too slow to train with.
# A sum of products is what `@` computes, and `.T` swaps the axes of a matrix. Let the shapes guide
# you.


# %%
def dense_backward(x, kernel, d_y):
    """For y = x @ kernel + bias, return d_x, d_kernel and d_bias.

    dense_backward(np.array([[3.0]]), np.array([[4.0]]), np.array([[2.0]])) -> ([[8]], [[6]], [2])
    """
    ...


check(dense_backward)

# %% [markdown] tags=["notes"]
# From here on, the lesson runs on each of your functions that passes its check. Until it does, ours
# stands in, and the next cell says why. Whenever you change one, run the cells again from there.

# %% tags=["skip"]
back_through_relu = yours_or_ours(relu_backward)
back_through_dense = yours_or_ours(dense_backward)


# %% [markdown]
# ## Check it by nudging
#
# In your own work there is no answer to compare with. But you can always nudge each number in turn.
# That is the method of **finite differences**, and the comparison is a **gradient check**. For a
# small nudge $\epsilon$:
#
# $$\frac{\partial L}{\partial w} \approx \frac{L(w + \epsilon) - L(w - \epsilon)}{2 \epsilon}$$


# %% tags=["slide", "show-code"]
def nudged_gradient(loss, array, nudge=1e-6):
    slopes = np.zeros(array.shape)
    for place in np.ndindex(array.shape):
        value = array[place]
        array[place] = value + nudge
        above = loss()
        array[place] = value - nudge
        slopes[place] = (above - loss()) / (2 * nudge)
        array[place] = value
    return slopes


# %% [markdown] tags=["notes"]
# We need a loss whose gradient at the output is our `d_y`. The sum of `output * d_y` is one. To try
# both functions at once, we put a ReLU after the dense layer, and go back in the opposite order.


# %% tags=["slide", "show-code"]
def made_up_loss():
    return np.sum(np.maximum(x @ kernel + bias, 0) * d_y)


d_sums = back_through_relu(x @ kernel + bias, d_y)
gradients = back_through_dense(x, kernel, d_sums)

arrays, gaps = {"x": x, "kernel": kernel, "bias": bias}, {}
for (name, array), gradient in zip(arrays.items(), gradients, strict=True):
    gaps[name] = np.abs(gradient - nudged_gradient(made_up_loss, array)).max()
    print(f"d_{name} differs from the nudges by at most {gaps[name]:.0e}")

# %% tags=["nbval-check-output"]
claim(max(gaps.values()) < 1e-6, "all three gradients agree with finite differences")


# %% [markdown] tags=["fragment"]
# A gap near 1e-10 is rounding. A wrong formula gives a gap about as large as the gradient itself.

# %% [markdown]
# ## Make them layers
#
# A layer has three methods. `create` makes its weights, `forward` saves what the way back will
# need, and `backward` uses it.


# %% tags=["show-code"]
class MyReLU(nn.Layer):
    def forward(self, x, training):
        self.saved["x"] = x
        return np.maximum(x, 0)

    def backward(self, d_y):
        return back_through_relu(self.saved["x"], d_y)


# %% tags=["slide", "show-code"]
class MyDense(nn.Layer):
    def __init__(self, units):
        super().__init__()
        self.units = units

    def create(self, shape):
        limit = np.sqrt(6 / (shape[-1] + self.units))  # Keras' usual random start
        kernel = self.rng.uniform(-limit, limit, (shape[-1], self.units))
        self.weights = {"kernel": kernel, "bias": np.zeros(self.units)}

    def forward(self, x, training):
        self.saved["x"] = x
        return x @ self.weights["kernel"] + self.weights["bias"]

    def backward(self, d_y):
        d_x, d_kernel, d_bias = back_through_dense(self.saved["x"], self.weights["kernel"], d_y)
        self.gradients = {"kernel": d_kernel, "bias": d_bias}
        return d_x


# %% [markdown]
# Backpropagation through a whole network is now a loop, and `nn.Sequential` runs it:
#
# ```python
# for layer in reversed(layers):
#     gradient = layer.backward(gradient)
# ```
#
# `nn.check_gradients` does our nudging for any layer, or chain of layers. To see it catch a fault,
# we also give it a ReLU that forgets its gate.


# %%
class ForgetfulReLU(MyReLU):
    def backward(self, d_y):
        return d_y


def passes(name, relu):
    try:
        gap = nn.check_gradients(nn.Sequential([MyDense(4), relu, MyDense(1)]), shape=(3,))
    except CourseError as error:
        print(f"{name} fails. {error}")
        return False
    print(f"{name} passes, with a largest gap of {gap:.0e}.")
    return True


mine_passes, forgetful_passes = passes("Mine", MyReLU()), passes("Forgetful", ForgetfulReLU())

# %% tags=["nbval-check-output"]
claim(mine_passes and not forgetful_passes, "the check passes the layers, and catches the fault")

# %% [markdown]
# ## Onto the board
#
# We train lesson 07's network in three ways, from the same starts: with your layers, with the
# course's, and with the forgetful ReLU.
#
# **Predict:** a network's ReLU hands back the wrong gradient. A right one takes the error from
# that of always forecasting the average down to about persistence's. How far does this one get?

# %%
how_far = guess("?", a="over half of the way", b="less than half", c="nowhere, or the error grows")

# %% tags=["slide"]
task = Task(load_weather())
board = Scoreboard(task, intervals=False)
board.add_all(
    {
        "my layers": Network([nn.Flatten(), MyDense(16), MyReLU(), MyDense(1)]),
        "the course's": Network([nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]),
        "forgetful": Network([nn.Flatten(), MyDense(16), ForgetfulReLU(), MyDense(1)]),
    },
    seeds=2,
)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.history(board, ["my layers", "forgetful"], "A wrong gradient can still lower the error")

# %% tags=["slide"]
actual = task.targets(task.rows("validation"))
average_mae = np.abs(task.targets(task.rows("train")).mean() - actual).mean()
way = (average_mae - board.mae("forgetful")) / (average_mae - board.mae("the course's"))
print(f"Always the average: {average_mae:.2f} °C. The forgetful network gets {way:.0%} of the way.")

# %%
how_far.reveal(a=way > 0.5, b=0 < way <= 0.5, c=way <= 0)

# %% tags=["nbval-check-output", "notes"]
claim(abs(board.mae("my layers") - board.mae("the course's")) < 0.05, "both sets of layers agree")
claim(board.mae("forgetful") < 0.6 * average_mae, "the faulty one is far ahead of the average")

# %% [markdown] tags=["notes"]
# Your layers score what the course's do. So lesson 07's network failed to beat persistence through
# no fault in its gradients.

# %% [markdown]
# The forgetful network does not crash, and it learns a good deal: its error is far below that of
# always forecasting the average. Seen alone, it would pass for a network that needs a few more
# epochs. **A falling loss does not show that a gradient is right. A gradient check does.**

# %% [markdown] tags=["notes"]
# Keras and PyTorch spare you this work. Each of their operations comes with its own backward step,
# and they chain the steps for you. That is **automatic differentiation** (autograd).

# %% [markdown]
# ## Key points
#
# - **Backpropagation** is the chain rule, applied from the loss backwards. Slopes multiply along a
#   path, and add up across paths.
# - A layer's `backward` turns the gradient at its output into those at its input and its weights.
#   It needs only what `forward` saved.
# - **Finite differences** are too slow to train with, and the way to check a `backward`.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A network has 27,000 weights. How many runs does one gradient take by nudging
# both ways, and how many by backpropagation?</summary>
#
# 54,000 runs forwards, against one forwards and one backwards.
#
# </details>

# %% [markdown]
# <details><summary>A ReLU unit's input is negative for every example. What gradient do the weights
# into it get?</summary>
#
# Zero, so descent has no way to wake it. It is called a **dead** unit.
#
# </details>

# %% [markdown]
# <details><summary>Why does training need more memory than forecasting?</summary>
#
# Each layer has to keep what it saved until the gradient comes back. A forecast can forget a
# layer's input as soon as it has the output.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Michael Nielsen, [*Neural Networks and Deep Learning*, chapter
# 2](http://neuralnetworksanddeeplearning.com/chap2.html); Andrej Karpathy's
# [micrograd](https://github.com/karpathy/micrograd), which is autograd in about a hundred lines.
#
# **Next:** [08 · Is the difference real?](08_is_the_difference_real.ipynb)
