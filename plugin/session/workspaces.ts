import { Store } from './store.ts';

/** The tabs of each job. A host's extra tabs join Preview. */
export const WORKSPACES = {
  Preview: ['Map', 'Display', 'Near field', 'Tiles', 'Export'],
  Repaint: ['Paint', 'Install'],
  Compare: ['Compare'],
} as const satisfies Record<string, readonly string[]>;

/** Tabs that every workspace shares. */
export const SHARED_TABS = ['Probe', 'Status'] as const;

export type WorkspaceName = keyof typeof WORKSPACES;
export type TabName = (typeof WORKSPACES)[WorkspaceName][number] | (typeof SHARED_TABS)[number];

export const WORKSPACE_NAMES = Object.keys(WORKSPACES) as WorkspaceName[];

/** Returns the workspace that lists `tab`, or `undefined` for a shared tab. */
export function findWorkspace(tab: string): WorkspaceName | undefined {
  if (SHARED_TABS.some((name) => name === tab)) return undefined;
  return WORKSPACE_NAMES.find((workspace) => WORKSPACES[workspace].some((name) => name === tab)) ?? 'Preview';
}

/** The selected workspace and tab. Each workspace reopens at its last tab. */
export class TabSelection {
  readonly state = new Store<{ workspace: WorkspaceName; tab: string }>({ workspace: 'Preview', tab: 'Map' });
  readonly #lastTabs = new Map<WorkspaceName, string>();

  selectTab(tab: string): void {
    const workspace = findWorkspace(tab);
    if (workspace) this.#lastTabs.set(workspace, tab);
    this.state.update({ tab, ...(workspace && { workspace }) });
  }

  selectWorkspace(workspace: WorkspaceName): void {
    this.selectTab(this.#lastTabs.get(workspace) ?? WORKSPACES[workspace][0]);
  }
}
