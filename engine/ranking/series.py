"""The order of the installments in each series."""

import numpy as np

from docentbot.engine.catalog.catalog import Catalog
from docentbot.engine.domain.arrays import Ints, Mask


class SeriesIndex:
    """Finds the predecessors and successors of items within their series."""

    def __init__(self, catalog: Catalog) -> None:
        series, numbers = catalog.series, catalog.series_numbers
        is_numbered = (series >= 0) & np.isfinite(numbers) & ~catalog.bundles
        self._series, self._numbers, self._works = series, numbers, catalog.work_indices
        self._last_numbers = catalog.last_series_numbers
        self.is_entry_point: Mask = catalog.standalone & ~catalog.bundles
        """The mask of items that require no earlier installment."""

        members = np.flatnonzero(is_numbered)
        members = members[np.lexsort((numbers[members], series[members]))]
        # Novellas (2.5) and prequels (0) are optional: no later installment depends on them.
        self.is_main: Mask = is_numbered & (numbers >= 1) & (numbers == np.floor(numbers))
        main_indices = members[self.is_main[members]]
        self._sequels = self._predecessors = main_indices[:0]
        if len(main_indices):
            stride = float(numbers[members].max()) + 2
            sort_keys = series[members] * stride + np.where(numbers < 1, 1.5, numbers)[members]
            predecessor_rows = (
                np.searchsorted(series[main_indices] * stride + numbers[main_indices], sort_keys)
                - 1
            )
            has_predecessor = (predecessor_rows >= 0) & (
                series[main_indices[predecessor_rows]] == series[members]
            )
            self._sequels = members[has_predecessor]
            self._predecessors = main_indices[predecessor_rows[has_predecessor]]

    def expand_bundles(self, indices: Ints) -> Ints:
        """Return `indices` and the main installments up to the end of each bundle among them."""
        is_bundle = np.isfinite(self._last_numbers[indices]) & (self._series[indices] >= 0)
        if not is_bundle.any():
            return indices
        bundles = indices[is_bundle]
        max_numbers = np.zeros(self._series.max() + 1)
        np.maximum.at(max_numbers, self._series[bundles], self._last_numbers[bundles])
        is_contained = self.is_main & (self._numbers <= max_numbers[self._series])
        return np.union1d(indices, np.flatnonzero(is_contained))

    def mask_predecessors(self, indices: Ints) -> Mask:
        """Return the mask of main installments that precede an item in `indices`."""
        sequels = indices[self.is_main[indices] & ~self.is_entry_point[indices]]
        max_numbers = np.zeros(self._series.max(initial=0) + 1)
        np.maximum.at(max_numbers, self._series[sequels], self._numbers[sequels])
        return self.is_main & (self._numbers < max_numbers[self._series])

    def find_successors(self, indices: Ints) -> tuple[Ints, Ints]:
        """Return the direct successors of the items in `indices`, and each one's predecessor."""
        index_by_work = np.full(len(self._works), -1)
        index_by_work[self._works[indices]] = indices
        predecessors = index_by_work[self._works[self._predecessors]]
        return self._sequels[predecessors >= 0], predecessors[predecessors >= 0]
