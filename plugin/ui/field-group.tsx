/** Lets an action find out whether a field that it depends on holds invalid text. */
import { createContext, type ReactNode, useContext, useLayoutEffect, useMemo, useState } from 'react';

const FieldGroupContext = createContext({ invalidCount: 0, addToInvalidCount(_delta: number): void {} });

/** Groups fields with the `JobButton` that reads them. It renders no element. */
export function FieldGroup({ children }: { children: ReactNode }): ReactNode {
  const [invalidCount, setInvalidCount] = useState(0);
  const [addToInvalidCount] = useState(() => (delta: number) => setInvalidCount((count) => count + delta));
  const group = useMemo(() => ({ invalidCount, addToInvalidCount }), [invalidCount, addToInvalidCount]);
  return <FieldGroupContext.Provider value={group}>{children}</FieldGroupContext.Provider>;
}

/** Counts the calling field as invalid in the enclosing group while `isInvalid` is true. */
export function useReportInvalid(isInvalid: boolean): void {
  const { addToInvalidCount } = useContext(FieldGroupContext);
  useLayoutEffect(() => {
    if (!isInvalid) return undefined;
    addToInvalidCount(1);
    return () => addToInvalidCount(-1);
  }, [isInvalid, addToInvalidCount]);
}

export function useHasInvalidField(): boolean {
  return useContext(FieldGroupContext).invalidCount > 0;
}
