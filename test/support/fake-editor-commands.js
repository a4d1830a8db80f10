/** What a user does to the fake Editor's scene and project, by the rules of the real Editor's source. */
{
  const { BABYLON, fake } = globalThis;
  const { preview } = fake.editor.layout;
  const projectDirectory = globalThis.projectPath.replace(/[^/]*$/, '');
  const fs = fake.modules['node:fs/promises'];
  const PUBLISHED_EXTENSIONS = /\.(jpe?g|webp|png|bmp|env|dds|hdr|exr|material|json)$/i;

  /** The Editor's glob skips hidden names and the contents of saved scenes. Paths are relative to the project. */
  async function listFiles(directory) {
    const entries = await fs.readdir(projectDirectory + directory, { withFileTypes: true });
    const paths = entries
      .filter(({ name }) => !name.startsWith('.') && !name.endsWith('.scene'))
      .map((entry) => (entry.isDirectory() ? listFiles : String)(`${directory}/${entry.name}`));
    return (await Promise.all(paths)).flat().sort();
  }

  const readAsset = async (path) => JSON.parse(await fs.readFile(projectDirectory + path, 'utf8'));

  Object.assign(fake, {
    /** Removes a node and its descendants without disposing them. Undo adds the same objects back. */
    deleteNode(node) {
      const { scene } = preview;
      const nodes = [node, ...node.getDescendants()];
      const callForEach = (verb) => () => {
        for (const each of nodes)
          scene[`${verb}${each instanceof BABYLON.AbstractMesh ? 'Mesh' : 'TransformNode'}`](each);
      };
      fake.record.undo.push({ undo: callForEach('add'), redo: callForEach('remove') });
      callForEach('remove')();
    },

    /** Clones all descendants too. Only nodes that the graph shows get their own metadata. */
    cloneNode(node) {
      const clone = node.clone(`${node.name} (Clone)`, node.parent, false);
      for (const each of [clone, ...clone.getDescendants()])
        if (!each.metadata?.notVisibleInGraph) each.metadata = structuredClone(each.metadata);
      return clone;
    },

    /** `preview.camera` stays the Editor's own. */
    switchCamera(camera) {
      preview.scene.activeCamera = camera;
    },

    /** The pick ignores `isPickable`. Returns the picked mesh, which the gizmo moves unless it is locked. */
    dragWithGizmo(x, y, offset) {
      const { pickedMesh } = preview.scene.pick(x, y, (mesh) => mesh.isVisible && mesh.isEnabled());
      if (!pickedMesh.metadata?.isLocked) pickedMesh.position.addInPlace(offset);
      return pickedMesh;
    },

    /** An unselected tab stays mounted. */
    selectTab(id) {
      document.querySelector('#tabs').style.display = id === 'farfield' ? '' : 'none';
    },

    /** Adds the starter project's sky, a 5 km box around the origin, and its 1 m box. */
    addStarterMeshes() {
      const { scene } = preview;
      const sky = BABYLON.CreateBox('sky', { size: 500_000, sideOrientation: BABYLON.Mesh.BACKSIDE }, scene);
      sky.material = new MATERIALS.SkyMaterial('sky', scene);
      return { sky, box: BABYLON.CreateBox('box', { size: 100 }, scene) };
    },

    /** Parses an asset as the node editor's window does: with no texture, and keeping its `uniqueId`. */
    async openMaterialAsset(path) {
      const asset = await readAsset(path);
      const material = BABYLON.NodeMaterial.Parse(asset, preview.scene, projectDirectory);
      preview.scene.removeMaterial(material);
      return Object.assign(material, { uniqueId: asset.uniqueId });
    },

    /** Saving the project overwrites each asset that has the `uniqueId` of a material in the scene. */
    async saveMaterialAssets() {
      for (const path of (await listFiles('assets')).filter((name) => name.endsWith('.material'))) {
        const { uniqueId } = await readAsset(path);
        const material = preview.scene.materials.find((candidate) => candidate.uniqueId === uniqueId);
        if (material) await fs.writeFile(projectDirectory + path, JSON.stringify(material.serialize()));
      }
    },

    /** Returns the files that Generate copies to `public/`, whether or not the scene uses them. */
    async listPublishedFiles() {
      return (await listFiles('assets')).filter((path) => PUBLISHED_EXTENSIONS.test(path));
    },
  });
}
