import type { ReactNode } from 'react';
import type { TileAddress, TileOrder } from '../../../core/streaming/clipmap/tiles.ts';
import { getTileAddress } from '../../../core/vtex/tile-index.ts';
import { ActionButton } from '../../ui/controls.tsx';
import type { TileBrowserState } from './tile-browser-state.ts';

/** Our limit. A truncated level file can break a million tiles. */
const MAX_LISTED_COUNT = 500;

interface BrokenTilesProps {
  readonly check: NonNullable<TileBrowserState['check']>;
  readonly order: TileOrder;
  onJump(address: TileAddress): void;
}

export function BrokenTiles({ check: { checked, broken }, order, onJump }: BrokenTilesProps): ReactNode {
  return (
    <>
      <p className="hint">
        Corrupt tiles: {broken.length.toLocaleString('en')} of {checked.toLocaleString('en')}.
        {broken.length > MAX_LISTED_COUNT && ` The first ${MAX_LISTED_COUNT} are listed.`}
      </p>
      <ul aria-label="Corrupt tiles" className="broken-tiles">
        {broken.slice(0, MAX_LISTED_COUNT).map(({ level, index, reason }) => {
          const address = getTileAddress(level, index, order);
          return (
            <li key={`${level} ${index}`}>
              <ActionButton
                label={`Level ${level}, tile ${address.x},${address.y}`}
                onClick={() => onJump(address)}
              />
              <small title={reason}>{reason}</small>
            </li>
          );
        })}
      </ul>
    </>
  );
}
