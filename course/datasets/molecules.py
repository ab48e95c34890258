"""FreeSolv: 642 small molecules, and how readily each dissolves in water."""

from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Self

import numpy as np

from course.datasets.bundled import FILES
from course.datasets.splits import Split
from course.errors import CourseError

ELEMENTS = ("C", "N", "O", "F", "P", "S", "Cl", "Br", "I")
#: The largest molecule has so many atoms, not counting hydrogen. Others are padded with zeros.
MOST_ATOMS = 24


@dataclass(frozen=True)
class Molecules:
    """Each array has a row for each molecule. Indexing picks molecules, as it would rows.

    >>> ethanol = load_molecules().named("ethanol")
    >>> ethanol.atoms[0, :3, -1], ethanol.bonds[0, 1, :3]
    (array([3., 2., 1.], dtype=float32), array([1., 0., 1.], dtype=float32))
    """

    names: np.ndarray
    #: (molecules, 24, 10): a 1 in the column of the atom's element, then its number of hydrogens.
    atoms: np.ndarray
    #: (molecules, 24, 24): 1 where two atoms are bonded.
    bonds: np.ndarray
    #: (molecules, 24, 2): where to draw each atom. No model is given this.
    positions: np.ndarray
    #: The hydration free energy in kcal/mol. The lower it is, the more readily it dissolves.
    measured: np.ndarray
    #: The same, as a simulation of the molecule among water molecules works it out.
    simulated: np.ndarray

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, which: np.ndarray | slice | list[int]) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    def named(self, *names: str) -> Self:
        known = self.names.tolist()
        for name in set(names) - set(known):
            (nearest,) = get_close_matches(name, known, n=1, cutoff=0)
            raise CourseError(f"No molecule is called {name!r}. Did you mean {nearest}?")
        return self[[known.index(name) for name in names]]

    @property
    def graphs(self) -> np.ndarray:
        """(molecules, 24, 34): in each atom's row, first its bonds and then the atom itself."""
        return np.concatenate([self.bonds, self.atoms], axis=-1)

    @property
    def examples(self) -> Split:
        return Split(self.graphs, self.measured)

    @property
    def families(self) -> np.ndarray:
        """A number that relatives share. They have the same atoms, once carbon is left out."""
        keys = [str(sorted(atoms[atoms[:, 1:-1].any(axis=1)].tolist())) for atoms in self.atoms]
        return np.unique(keys, return_inverse=True)[1]

    def count_atom_types(self, reference: Molecules) -> np.ndarray:
        """Return counts (molecules, types) of each (element, hydrogen count) in `reference`."""
        atom_types = np.unique(reference.atoms[reference.atoms.any(axis=-1)], axis=0)
        return (self.atoms[:, :, None] == atom_types).all(axis=-1).sum(axis=1, dtype=np.float32)

    def renumbered(self, rng: np.random.Generator) -> Self:
        """The same molecules, each with its atoms in a new order. The padding stays at the end."""
        new = self[np.arange(len(self))]
        for atoms, bonds, positions in zip(new.atoms, new.bonds, new.positions, strict=True):
            order = np.arange(MOST_ATOMS)
            rng.shuffle(order[: atoms.any(axis=1).sum()])
            atoms[:], bonds[:], positions[:] = (
                atoms[order],
                bonds[order][:, order],
                positions[order],
            )
        return new

    def split(self, seed: int = 0) -> tuple[Self, Self, Self]:
        """At random: three fifths to train on, a fifth for validation and a fifth for the test."""
        order, fifth = np.random.default_rng(seed).permutation(len(self)), len(self) // 5
        return self[order[2 * fifth :]], self[order[fifth : 2 * fifth]], self[order[:fifth]]


def load_molecules() -> Molecules:
    with np.load(FILES / "molecules.npz") as stored:
        atoms, bonds = (stored[name].astype(np.float32) for name in ("atoms", "bonds"))
        others = {name: stored[name] for name in ("names", "positions", "measured", "simulated")}
    return Molecules(atoms=atoms, bonds=bonds, **others)
